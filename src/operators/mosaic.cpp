#include "operators/mosaic.h"

#include <algorithm>

#include "kernels/rgb/rgb_converter.h"
#include "operators/rgb_planes.h"

namespace pulvinar::operators {

Mosaic::Mosaic(DeviceContext& context, Size size)
    : context_(context), sums_(context.take<float>(size, 4)) {
  context.sweep(kernels::Ramp{sums_.view()}, size, sums_.count());
}

void Mosaic::add(const Picture& picture, const kernels::projective::Matrix<double>& transform,
                 Rect area) {
  const int left = std::max(area.x, 0);
  const int top = std::max(area.y, 0);
  const Size within{std::min(area.x + area.width, sums_.size().width) - left,
                    std::min(area.y + area.height, sums_.size().height) - top};
  const auto colors = to_rgb(context_, picture);
  context_.sweep(kernels::AddToMosaic{{colors[0], colors[1], colors[2]},
                                      transform.inverse().over<float>(1),
                                      sums_.view(),
                                      left,
                                      top},
                 within);
}

devices::PictureBuffer Mosaic::finish() {
  const auto picture =
      devices::allocate_picture(context_.memory(), kernels::format_for_rgb(sums_.size()));
  context_.sweep(kernels::FinishMosaic{sums_.view()}, sums_.size());
  from_rgb(context_, {sums_[0], sums_[1], sums_[2]}, picture.picture);
  return picture;
}

}  // namespace pulvinar::operators
