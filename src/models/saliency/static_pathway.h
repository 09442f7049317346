#pragma once

#include <memory>

#include "devices/device.h"
#include "devices/plane_batch.h"

namespace pulvinar::kernels {
class GaborBank;
}

namespace pulvinar::models {

/// Static saliency of a single frame: contrast that is rare in its orientation and scale.
class StaticPathway {
 public:
  StaticPathway(devices::Queue& queue, Size size);
  ~StaticPathway();

  /// Enqueues one map for each frame of `luma`, which is 0 to 255 on the queue's device.
  devices::PlaneBatch<float> run(Planes<const float> luma);

 private:
  devices::Queue& queue_;
  std::unique_ptr<kernels::GaborBank> bank_;
};

}  // namespace pulvinar::models
