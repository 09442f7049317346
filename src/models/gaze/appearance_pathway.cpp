#include "models/gaze/appearance_pathway.h"

#include <algorithm>
#include <vector>

#include "kernels/gaze/cells.h"
#include "kernels/kernel_table.h"

namespace pulvinar::models {
namespace {

std::size_t remembered_luma_bytes(Size size) {
  return sizeof(std::uint16_t) * kernels::gaze::memory_size(kernels::gaze::cell_grid(size)).area();
}

}  // namespace

std::size_t AppearancePathway::history_bytes(Size size, const GazeModel& model) {
  return model.network.past() * remembered_luma_bytes(size);
}

AppearancePathway::AppearancePathway(devices::Queue& queue, Size size, const GazeModel& model)
    : queue_(queue),
      weights_(model.network),
      lumas_(queue.device(), remembered_luma_bytes(size), weights_.past()),
      network_(kernels::kernels_for(queue.device())
                   .make_appearance_network(queue, kernels::gaze::cell_grid(size), weights_)) {}

devices::PlaneBatch<float> AppearancePathway::run(Planes<const float> luma,
                                                  Planes<const float> color,
                                                  std::span<FrameHistory* const> histories) {
  devices::PlaneBatch<float> logits(queue_.device().memory(), color.size, luma.count);
  std::vector<kernels::LumaMemory> memories(weights_.lags.empty() ? 0 : histories.size());
  lumas_.begin_batch();
  for (auto history = histories.begin(); kernels::LumaMemory & memory : memories) {
    const auto lumas = lumas_.advance(**history++);
    memory.own = lumas.front();
    // A stream's first frame stands for those before it.
    std::ranges::transform(weights_.lags, memory.earlier.begin(),
                           [&](std::size_t lag) { return lumas[std::min(lag, lumas.size() - 1)]; });
  }
  network_->run(luma, color, memories, logits.view());
  return logits;
}

}  // namespace pulvinar::models
