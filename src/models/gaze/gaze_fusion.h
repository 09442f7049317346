#pragma once

#include <memory>
#include <span>
#include <vector>

#include "devices/device.h"
#include "devices/plane_batch.h"
#include "models/gaze/gaze_model.h"

namespace pulvinar::models {

/// One stream's state for one GazeFusion, the latest frame first. Empty at the start of a stream.
using GazeHistory = std::vector<devices::Buffer>;

/// A gaze map depends on this many frames before it, and on none after it.
int frames_of_memory(const GazeModel& model);

/// Combines the pathways and the centre prior into a gaze density, relative to uniform.
class GazeFusion {
 public:
  GazeFusion(devices::Queue& queue, Size size, const GazeModel& model);

  /// Enqueues one map for each frame, and advances its history at once. A batch may mix streams,
  /// each with its frames in order. All of `maps` is on the queue's device.
  devices::PlaneBatch<float> run(const kernels::PathwayMaps& maps,
                                 std::span<GazeHistory* const> histories);

 private:
  devices::Queue& queue_;
  int steady_frames_;
  devices::BufferPool pool_;
  std::unique_ptr<kernels::GazeFuser> fuser_;
  std::vector<kernels::GazeSlot> slots_;
  std::vector<devices::Buffer> retired_;  ///< Dropped from the histories; this batch reads them.
};

}  // namespace pulvinar::models
