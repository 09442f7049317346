#pragma once

#include <memory>
#include <span>

#include "devices/device.h"
#include "devices/plane_batch.h"
#include "models/gaze/gaze_model.h"
#include "models/saliency/frame_history.h"

namespace pulvinar::models {

/// Learned saliency from a small convolutional network: faces, people, text, motion and onsets.
class AppearancePathway {
 public:
  /// `model` must outlive it.
  AppearancePathway(devices::Queue& queue, Size size, const GazeModel& model);

  /// Of one stream's history.
  static std::size_t history_bytes(Size size, const GazeModel& model);

  /// Enqueues one plane of logits on the cell grid for each frame, and advances its history at
  /// once. `luma` is 0 to 255, and `color` is two planes a frame from a kernels::ColorSampler, both
  /// on the queue's device. A batch may mix streams, each with its frames in order.
  devices::PlaneBatch<float> run(Planes<const float> luma, Planes<const float> color,
                                 std::span<FrameHistory* const> histories);

 private:
  devices::Queue& queue_;
  const kernels::GazeNetwork& weights_;
  HistoryPool<std::uint16_t> lumas_;
  std::unique_ptr<kernels::AppearanceNetwork> network_;
};

}  // namespace pulvinar::models
