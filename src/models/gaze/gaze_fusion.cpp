#include "models/gaze/gaze_fusion.h"

#include <algorithm>
#include <vector>

#include "kernels/gaze/cells.h"
#include "kernels/kernel_table.h"
#include "models/saliency/dynamic_pathway.h"

namespace pulvinar::models {

int frames_of_memory(const GazeModel& model) {
  // A frame reads the appearance of earlier frames, and their cuts, which need one more frame.
  return std::max(kFramesOfMemory, std::max(model.network.past(), 1) + model.steady_frames - 1);
}

std::size_t GazeFusion::history_bytes(Size size, const GazeModel& model) {
  return (model.steady_frames - 1) * kernels::GazeMemory::bytes(kernels::gaze::cell_grid(size));
}

GazeFusion::GazeFusion(devices::Queue& queue, Size size, const GazeModel& model)
    : queue_(queue),
      fuser_(kernels::kernels_for(queue.device())
                 .make_gaze_fuser(queue, size, model.fusion, model.steady_frames)),
      appearances_(queue.device(), kernels::GazeMemory::bytes(kernels::gaze::cell_grid(size)),
                   model.steady_frames - 1) {}

devices::PlaneBatch<float> GazeFusion::run(const kernels::PathwayMaps& maps,
                                           std::span<FrameHistory* const> histories) {
  devices::PlaneBatch<float> gaze(queue_.device().memory(), maps.moving.size, maps.moving.count);
  std::vector<kernels::GazeMemory> memories;
  appearances_.begin_batch();
  for (FrameHistory* history : histories) {
    const auto appearances = appearances_.advance(*history);
    memories.push_back({appearances.front(), {}});
    std::ranges::copy(appearances.subspan(1), memories.back().earlier.begin());
  }
  fuser_->run(maps, memories, gaze.view());
  return gaze;
}

}  // namespace pulvinar::models
