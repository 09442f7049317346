#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "devices/device.h"
#include "devices/plane_batch.h"
#include "models/saliency/frame_history.h"

namespace pulvinar::models {

/// A frame's maps depend on this many frames before it, and on none after it.
inline constexpr int kFramesOfMemory = 5;

/// One stream's state for one DynamicPathway. Empty at the start of a stream.
struct MotionHistory {
  FrameHistory frames;
  FrameHistory speeds;
};

/// A frame's place in its stream.
struct MotionStep {
  MotionHistory* history = nullptr;
  /// Scales speeds: 1/3 after two dropped frames, so that a drop does not look like fast motion.
  float speed_scale = 1;
};

struct DynamicMaps {
  devices::PlaneBatch<float> maps;  ///< Pixels a frame, against the background.
  /// One value a frame: 1 on the first frame after a shot cut, else 0, as on a stream's first.
  devices::PlaneBatch<std::uint8_t> cuts;
  devices::PlaneBatch<float> flow;  ///< To the frame before, as FlowEstimator writes it.
};

/// Motion saliency: speed relative to the background, after compensating for camera motion.
class DynamicPathway {
 public:
  DynamicPathway(devices::Queue& queue, Size size);
  ~DynamicPathway();

  /// Enqueues one map for each frame of `luma`, which is 0 to 255 on the queue's device, and
  /// advances its history at once. A batch may mix streams, each with its frames in order.
  DynamicMaps run(Planes<const float> luma, std::span<const MotionStep> steps);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace pulvinar::models
