#pragma once

#include <memory>
#include <span>

#include "devices/device.h"
#include "devices/plane_batch.h"
#include "models/gaze/gaze_model.h"
#include "models/saliency/frame_history.h"

namespace pulvinar::models {

/// A gaze map depends on this many frames before it, and on none after it.
int frames_of_memory(const GazeModel& model);

/// Combines the pathways and the centre prior into a gaze density, relative to uniform.
class GazeFusion {
 public:
  GazeFusion(devices::Queue& queue, Size size, const GazeModel& model);

  /// Of one stream's history.
  static std::size_t history_bytes(Size size, const GazeModel& model);

  /// Enqueues one map for each frame, and advances its history at once. A batch may mix streams,
  /// each with its frames in order. All of `maps` is on the queue's device.
  devices::PlaneBatch<float> run(const kernels::PathwayMaps& maps,
                                 std::span<FrameHistory* const> histories);

 private:
  devices::Queue& queue_;
  std::unique_ptr<kernels::GazeFuser> fuser_;
  HistoryPool<float> appearances_;
};

}  // namespace pulvinar::models
