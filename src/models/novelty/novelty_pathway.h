#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "devices/device.h"
#include "devices/plane_batch.h"
#include "kernels/novelty/background_subtractor.h"
#include "models/events/observed_time.h"
#include "models/novelty/novelty_settings.h"

namespace pulvinar::models {

/// One stream's state for one NoveltyPathway.
struct NoveltyHistory {
  NoveltySettings settings;
  devices::Buffer background{};  ///< Null at the start of a stream.
  ObservedTime clock{};
  double time = 0;  ///< Of the latest frame.
};

struct NoveltyStep {
  NoveltyHistory* history;
  double time;  ///< In seconds.
};

struct NoveltyMaps {
  devices::PlaneBatch<float> maps;
  devices::PlaneBatch<std::uint8_t> cuts;  ///< One byte a frame.
};

/// Enqueues the part of the pathway that needs no earlier frame.
devices::PlaneBatch<std::uint8_t> make_novelty_cells(devices::Queue& queue,
                                                     Planes<const float> luma,
                                                     Planes<const float> color);

/// Scores what is new in front of fixed cameras. All planes are on the queue's device.
class NoveltyPathway {
 public:
  NoveltyPathway(devices::Queue& queue, Size size);

  /// Enqueues one map for each frame, and advances its history at once. A batch may mix streams,
  /// each with its frames in order.
  NoveltyMaps run(Planes<const std::uint8_t> cells, std::span<const NoveltyStep> steps);

 private:
  devices::Queue& queue_;
  Size size_;
  devices::BufferPool pool_;
  std::unique_ptr<kernels::BackgroundSubtractor> subtractor_;
};

}  // namespace pulvinar::models
