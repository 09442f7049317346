#include "watch/supervisor.h"

#include <fmt/core.h>
#include <systemd/sd-daemon.h>

#include <cstdint>
#include <utility>

#include "core/redact.h"
#include "core/text.h"

namespace pulvinar::watch {

Supervisor::Supervisor() {
  constexpr int kPingsInTimeout = 4;
  std::uint64_t timeout = 0;
  if (sd_watchdog_enabled(0, &timeout) > 0) interval_.emplace(timeout / kPingsInTimeout);
}

void Supervisor::ready(std::string_view status) {
  sd_notify(0, fmt::format("READY=1\nSTATUS={}", printable(redact(status))).c_str());
}

void Supervisor::reloading() {
  sd_notify(0, "RELOADING=1");
}

void Supervisor::stopping() {
  sd_notify(0, "STOPPING=1");
}

void Supervisor::note(const stream::Progress& progress) {
  const auto now = std::chrono::steady_clock::now();
  if (!interval_ || now < due_) return;
  due_ = now + *interval_;
  // Cameras that are all down are no reason for a restart.
  const stream::Progress before = std::exchange(before_, progress);
  const bool is_stuck =
      progress.dropped > before.dropped && progress.frames_out == before.frames_out;
  if (!is_stuck) sd_notify(0, "WATCHDOG=1");
}

}  // namespace pulvinar::watch
