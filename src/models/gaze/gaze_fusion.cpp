#include "models/gaze/gaze_fusion.h"

#include <algorithm>
#include <utility>

#include "kernels/kernel_table.h"
#include "models/saliency/dynamic_pathway.h"

namespace pulvinar::models {

int frames_of_memory(const GazeModel& model) {
  // A frame reads the appearance of earlier frames, and their cuts, which need one more frame.
  return std::max(kFramesOfMemory, std::max(model.network.past(), 1) + model.steady_frames - 1);
}

GazeFusion::GazeFusion(devices::Queue& queue, Size size, const GazeModel& model)
    : queue_(queue),
      steady_frames_(model.steady_frames),
      pool_(queue.device().make_private_pool()),
      fuser_(kernels::kernels_for(queue.device()).make_gaze_fuser(queue, size, model.fusion)) {}

devices::PlaneBatch<float> GazeFusion::run(const kernels::PathwayMaps& maps,
                                           std::span<GazeHistory* const> histories) {
  const auto floats = [](const devices::Buffer& buffer) {
    return reinterpret_cast<float*>(buffer.get());
  };
  devices::PlaneBatch<float> gaze(queue_.device().memory(), maps.moving.size, maps.moving.count);
  slots_.clear();
  retired_.clear();
  for (GazeHistory* history : histories) {
    devices::Buffer memory = pool_.acquire(fuser_->memory_bytes());
    slots_.push_back({floats(memory), {}, steady_frames_});
    std::ranges::transform(*history, slots_.back().earlier.begin(), floats);
    history->insert(history->begin(), std::move(memory));
    if (std::ssize(*history) == steady_frames_) {
      retired_.push_back(std::move(history->back()));
      history->pop_back();
    }
  }
  fuser_->run(maps, slots_, gaze.view());
  return gaze;
}

}  // namespace pulvinar::models
