#pragma once

#include <algorithm>

#include "core/image_view.h"
#include "devices/device.h"

/// Reduces maps to the few kilobytes that the host needs of them.
///
/// `smooth_planes` writes two of `grids` for each plane: its cells' means, and those blurred.
///
/// `measure_contrast` writes one value a frame, in grey levels: the most by which a place of the
/// blurred `grids` of `luma` differs from its surround, or the strength of a finer pattern.
namespace pulvinar::kernels {

/// Cells are a fixed share of the picture, so the result looks the same at any analysis size.
inline constexpr int kSummarySide = 80;

constexpr Size summary_grid(Size map) {
  const int longer = std::max({map.width, map.height, kSummarySide});
  const auto scaled = [&](int side) {
    return std::max((side * kSummarySide + longer / 2) / longer, 1);
  };
  return {scaled(map.width), scaled(map.height)};
}

namespace cpu {
void smooth_plane(ImageView<const float> plane, ImageView<float> sharp, ImageView<float> smooth);
void smooth_planes(devices::Queue& queue, Planes<const float> planes, Planes<float> grids);
void measure_contrast(devices::Queue& queue, Planes<const float> luma, Planes<const float> grids,
                      float* contrasts);
}  // namespace cpu

namespace cuda {
void smooth_planes(devices::Queue& queue, Planes<const float> planes, Planes<float> grids);
void measure_contrast(devices::Queue& queue, Planes<const float> luma, Planes<const float> grids,
                      float* contrasts);
}  // namespace cuda

}  // namespace pulvinar::kernels
