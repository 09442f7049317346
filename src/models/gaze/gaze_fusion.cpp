#include "models/gaze/gaze_fusion.h"

#include <algorithm>
#include <utility>

#include "kernels/kernel_table.h"
#include "models/saliency/dynamic_pathway.h"

namespace pulvinar::models {

// A frame reads the appearance of earlier frames, and their cuts, which need one more frame.
static_assert(kernels::kSteadyFrames <= kFramesOfMemory);

GazeFusion::GazeFusion(devices::Queue& queue, Size size, const GazeModel& model)
    : queue_(queue),
      pool_(queue.device().make_private_pool()),
      fuser_(kernels::kernels_for(queue.device()).make_gaze_fuser(queue, size, model.fusion)) {}

devices::PlaneBatch<float> GazeFusion::run(const kernels::PathwayMaps& maps,
                                           std::span<GazeHistory* const> histories) {
  const auto floats = [](const devices::Buffer& buffer) {
    return reinterpret_cast<float*>(buffer.get());
  };
  devices::PlaneBatch<float> gaze(queue_.device().memory(), maps.still.size, maps.still.count);
  slots_.clear();
  retired_.clear();
  for (GazeHistory* history : histories) {
    devices::Buffer memory = pool_.acquire(fuser_->memory_bytes());
    slots_.push_back({floats(memory), {}});
    std::ranges::transform(*history, slots_.back().earlier.begin(), floats);
    std::rotate(history->begin(), history->end() - 1, history->end());
    retired_.push_back(std::exchange(history->front(), std::move(memory)));
  }
  fuser_->run(maps, slots_, gaze.view());
  return gaze;
}

}  // namespace pulvinar::models
