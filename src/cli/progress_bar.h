#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "stream/engine/monitor.h"

namespace pulvinar::cli {

/// "0:07", "12:34" or "1:02:03".
std::string clock_time(double seconds);

/// `fields` after a bar, in at most `width` columns. The last fields are dropped first.
std::string status_line(std::optional<double> share, std::vector<std::string> fields, int width);

/// Turns a run's progress into a status line. Its rates are those of the last few seconds.
class ProgressBar {
 public:
  /// The line for `progress` at `seconds` from the start, in at most `width` columns.
  std::string line(const stream::Progress& progress, double seconds, int width);

 private:
  struct Sample {
    double seconds = 0;
    double frames = 0;
    double share = 0;
  };

  std::deque<Sample> recent_{Sample{}};
};

/// Until the thread is destroyed, ten times a second: calls `poll`, and redraws the progress bar if
/// it is `wanted` and standard error is a terminal.
std::jthread watch_progress(
    const stream::Monitor& monitor, bool wanted = true, std::function<void()> poll = [] {});

}  // namespace pulvinar::cli
