#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "stream/engine/monitor.h"

namespace pulvinar::watch {

/// Tells systemd how the service is doing. Without systemd it does nothing.
class Supervisor {
 public:
  Supervisor();

  /// `status` is one line, for `systemctl status`.
  static void ready(std::string_view status);
  static void reloading();
  static void stopping();

  /// Call it often. It feeds the watchdog, unless frames are coming in and none is coming out.
  void note(const stream::Progress& progress);

 private:
  std::optional<std::chrono::microseconds> interval_;
  std::chrono::steady_clock::time_point due_;
  stream::Progress before_;
};

}  // namespace pulvinar::watch
