#pragma once

#include <memory>
#include <span>
#include <vector>

#include "devices/device.h"
#include "devices/plane_batch.h"
#include "models/gaze/gaze_model.h"

namespace pulvinar::models {

/// One stream's state for one AppearancePathway, the latest frame first. Empty at the start.
using LumaHistory = std::vector<devices::Buffer>;

/// Learned saliency from a small convolutional network: faces, people, text, motion and onsets.
class AppearancePathway {
 public:
  /// `model` must outlive it.
  AppearancePathway(devices::Queue& queue, Size size, const GazeModel& model);

  /// Enqueues one plane of logits on the cell grid for each frame, and advances its history at
  /// once. `luma` is 0 to 255, and `color` is two planes a frame from a kernels::ColorSampler, both
  /// on the queue's device. A batch may mix streams, each with its frames in order.
  devices::PlaneBatch<float> run(Planes<const float> luma, Planes<const float> color,
                                 std::span<LumaHistory* const> histories);

 private:
  kernels::LumaSlot advance(LumaHistory& history, Size grid);

  devices::Queue& queue_;
  const kernels::GazeNetwork& weights_;
  devices::BufferPool pool_;
  std::unique_ptr<kernels::AppearanceNetwork> network_;
  std::vector<kernels::LumaSlot> slots_;
  std::vector<devices::Buffer> retired_;  ///< Dropped from the histories; this batch reads them.
};

}  // namespace pulvinar::models
