#pragma once

#include <stop_token>
#include <thread>

namespace pulvinar::cli {

/// While it exists, SIGINT, SIGTERM and SIGHUP request `stop`, and a second signal ends the
/// program at once. There may be one at a time.
class Interruption {
 public:
  explicit Interruption(std::stop_source stop);
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

 private:
  std::jthread waiter_;
};

/// From here on, SIGHUP asks for a reload, and stops nothing.
void reload_on_hangup();

/// Whether one has been asked for since the last call.
bool take_reload_request();

}  // namespace pulvinar::cli
