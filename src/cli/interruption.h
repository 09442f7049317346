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

}  // namespace pulvinar::cli
