#include "operators/box_blur.h"

namespace pulvinar::operators {

void blur_boxes(DeviceContext& context, const Picture& picture, std::span<const Rect> boxes) {
  constexpr Size kCells{4, 4};
  const auto means = context.take<float>(kCells);
  for (const Rect& box : boxes) {
    for (const kernels::Samples& channel : kernels::samples_of(part_of(picture, box))) {
      context.sweep(kernels::AverageCells{channel, means[0]}, kCells);
      context.sweep(kernels::SpreadCells{means[0], channel}, channel.plane.size);
    }
  }
}

}  // namespace pulvinar::operators
