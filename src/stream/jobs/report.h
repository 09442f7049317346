#pragma once

#include <memory>
#include <vector>

#include "stream/engine/stream.h"

namespace pulvinar::stream {

struct Report {
  std::vector<StreamResult> jobs;  ///< In the order of the jobs.
  double seconds = 0;
  LatencyHistogram latency;  ///< From a frame's packet to its record, over live and paced inputs.

  /// The devices with their memory, and the decoders that were open at the end. They may
  /// take seconds to close when this goes. No output depends on it, so a program that is about to
  /// exit may leak it instead.
  std::shared_ptr<void> resources;
};

}  // namespace pulvinar::stream
