#pragma once

#include <chrono>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/interruption.h"
#include "devices/discovery.h"
#include "learn/loading.h"
#include "models/recognition/recogniser.h"

namespace pulvinar::cli {

inline constexpr Flag kClassesFlag{"classes", "A,B...", "Use only these classes of the data"};

/// The names in a flag's value, between commas. A name's own comma is written `\,`.
std::vector<std::string> names_in(const Arguments& arguments, const Flag& flag);

/// What the recognisers' commands work with: a queue on each device, a stop by Ctrl-C, and progress
/// as a bar on a terminal, or else as a line now and then.
class Workbench {
 public:
  explicit Workbench(const options::Settings& settings);
  Workbench(const Workbench&) = delete;
  Workbench& operator=(const Workbench&) = delete;
  ~Workbench();

  [[nodiscard]] models::Queues queues() const { return queues_; }
  [[nodiscard]] learn::ProgressAndStop oversight();

 private:
  using Clock = std::chrono::steady_clock;

  void show(std::string_view stage, std::int64_t done, std::int64_t total, std::string_view note);

  devices::DeviceSet devices_;
  std::vector<std::unique_ptr<devices::Queue>> owned_queues_;
  std::vector<devices::Queue*> queues_;
  std::stop_source stop_;
  Interruption interruption_{stop_};

  int width_;
  std::string stage_;
  std::int64_t done_at_start_ = 0;
  std::int64_t done_ = 0;
  Clock::time_point stage_start_;
  Clock::time_point shown_ = Clock::now();
};

}  // namespace pulvinar::cli
