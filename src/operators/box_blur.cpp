#include "operators/box_blur.h"

namespace pulvinar::operators {

void blur_boxes(DeviceContext& context, const Picture& picture, std::span<const Rect> boxes) {
  constexpr Size kCells{4, 4};
  const auto means = context.take<float>(kCells);
  for (const auto [x, y, width, height] : boxes) {
    const Rect on_chroma{x - x % 2, y - y % 2, width + x % 2, height + y % 2};
    for (const kernels::Samples& channel : kernels::samples_of(part_of(picture, on_chroma))) {
      context.sweep(kernels::AverageCells{channel, means[0]}, kCells);
      context.sweep(kernels::SpreadCells{means[0], channel}, channel.plane.size);
    }
  }
}

}  // namespace pulvinar::operators
