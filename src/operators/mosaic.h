#pragma once

#include "devices/picture_buffer.h"
#include "operators/device_context.h"

namespace pulvinar::operators {

/// Warps pictures onto one plane. Where they overlap, the one whose centre is nearer counts most.
class Mosaic {
 public:
  Mosaic(DeviceContext& context, Size size);

  /// `transform` is between the indices of pixels. Only `area` of the mosaic is touched.
  void add(const Picture& picture, const kernels::projective::Matrix<double>& transform, Rect area);

  /// As `format_for_rgb`, and black where nothing was added. Call it once.
  devices::PictureBuffer finish();

 private:
  DeviceContext& context_;
  PlaneBatch<float> sums_;
};

}  // namespace pulvinar::operators
