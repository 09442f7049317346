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

inline constexpr auto kClassesFlag =
    Parameter::text("classes", "A,B...", "", "Use only these classes of the data");

/// The value of -o, or nothing. Throws UsageError if it is standard output.
std::string model_output(const Arguments& arguments);

/// The names in a flag's value, between commas. A name's own comma is written `\,`.
std::vector<std::string> names_in(const Arguments& arguments, std::string_view flag);

/// For `train`, `learn` and `classify`: opens a queue on each device, turns Ctrl-C into a stop
/// request, and shows progress as a bar on a terminal, or else as a line every ten seconds.
class TrainingSession {
 public:
  explicit TrainingSession(const options::Settings& settings);
  TrainingSession(const TrainingSession&) = delete;
  TrainingSession& operator=(const TrainingSession&) = delete;
  ~TrainingSession();

  [[nodiscard]] models::Queues queues() const { return queues_; }
  [[nodiscard]] learn::ProgressAndStop progress_and_stop();

 private:
  using Clock = std::chrono::steady_clock;

  void show(std::string_view phase, std::int64_t done, std::int64_t total, std::string_view note);

  devices::DeviceSet devices_;
  std::vector<std::unique_ptr<devices::Queue>> owned_queues_;
  std::vector<devices::Queue*> queues_;
  std::stop_source stop_;
  Interruption interruption_{stop_};

  int width_;
  std::string phase_;
  std::int64_t done_at_start_ = 0;
  std::int64_t done_ = 0;
  Clock::time_point phase_start_;
  Clock::time_point shown_ = Clock::now();
};

}  // namespace pulvinar::cli
