#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "stream/engine/monitor.h"

namespace pulvinar::serve {

/// A run at one moment. Names are printable UTF-8, and hold no password.
struct Snapshot {
  double start_time = 0;  ///< In seconds since 1970.
  double uptime = 0;
  stream::Progress progress;
  std::vector<stream::StreamStatus> streams;
  std::vector<stream::StageTime> stages;
};

/// When a run began, by the system clock and by the monotonic one.
struct Start {
  std::chrono::system_clock::time_point date = std::chrono::system_clock::now();
  std::chrono::steady_clock::time_point instant = std::chrono::steady_clock::now();
};

Snapshot take_snapshot(const stream::Monitor& monitor, const Start& start);

struct Health {
  bool ok = true;  ///< False if some stream is down and none is running.
  std::string summary;
};

Health health_of(const Snapshot& snapshot);

/// In Prometheus's text format.
std::string metrics_text(const Snapshot& snapshot);

std::string status_json(const Snapshot& snapshot);

}  // namespace pulvinar::serve
