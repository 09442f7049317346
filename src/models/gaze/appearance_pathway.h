#pragma once

#include <memory>

#include "devices/device.h"
#include "devices/plane_batch.h"
#include "models/gaze/gaze_model.h"

namespace pulvinar::models {

/// Semantic saliency from a small convolutional network: faces, people, text, colour.
class AppearancePathway {
 public:
  /// `model` must outlive it.
  AppearancePathway(devices::Queue& queue, Size size, const GazeModel& model);

  /// Enqueues one plane of logits on the cell grid for each frame. `luma` is 0 to 255, and `color`
  /// is two planes a frame from a kernels::ColorSampler, both on the queue's device.
  devices::PlaneBatch<float> run(Planes<const float> luma, Planes<const float> color);

 private:
  devices::Queue& queue_;
  std::unique_ptr<kernels::AppearanceNetwork> network_;
};

}  // namespace pulvinar::models
