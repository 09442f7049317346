#include "models/detection/band_colors.h"

#include <cmath>
#include <vector>

#include "devices/plane_batch.h"
#include "kernels/kernel_table.h"
#include "kernels/operator_table.h"

namespace pulvinar::models {
namespace {

constexpr int kColorValues = std::tuple_size_v<BandColors>;
static_assert(kColorValues == 3 * kernels::AverageBands::kBands);

/// The rest of a box is mostly background.
Picture middle_of(const Picture& picture, const Box& box) {
  return part_of(picture, Box::around(box.centre(), 0.4F * box.width(), 0.8F * box.height())
                              .pixels_in(picture.format.size));
}

}  // namespace

void measure_colors(devices::Queue& queue, std::span<const Picture> pictures,
                    std::span<Look> looks) {
  std::vector<Picture> parts;
  for (std::size_t index = 0; index < looks.size(); ++index) {
    for (const Detection& each : looks[index].detections)
      parts.push_back(middle_of(pictures[index], each.box));
  }
  if (parts.empty()) return;
  const auto count = static_cast<int>(parts.size());
  devices::BufferPool& memory = queue.device().memory();
  const devices::PlaneBatch<Picture> uploaded(memory, {count, 1}, 1);
  const devices::PlaneBatch<float> means(memory, {kColorValues, count}, 1);
  std::vector<BandColors> colors(count);
  queue.copy(uploaded.data(), parts.data(), uploaded.bytes());
  kernels::kernels_for(queue.device())
      .operators->sweep(queue, kernels::AverageBands{uploaded.data(), means.data()}, means.size(),
                        1);
  queue.copy(colors.data(), means.data(), means.bytes());
  queue.finish();
  for (auto next = colors.begin(); Look & look : looks) {
    for (Detection& each : look.detections) each.colors = *next++;
  }
}

float color_distance(const BandColors& a, const BandColors& b) {
  constexpr float kChromaWeight = 3;  // Light and shade change luma, and chroma has a narrow range.
  constexpr float kPlainDifference = 60;
  constexpr int kBands = kernels::AverageBands::kBands;
  float sum = 0;
  for (int at = 0; at < kColorValues; ++at)
    sum += std::abs(a[at] - b[at]) * (at < kBands ? 1 : kChromaWeight);
  return std::min(sum / kBands / kPlainDifference, 1.0F);
}

}  // namespace pulvinar::models
