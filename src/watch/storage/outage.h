#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

namespace pulvinar::watch {

/// The failures of one output, such as on a full disk. One warning marks their start, and one line
/// their end. Thread safe.
class Outage {
 public:
  /// `report` is told each cause, and nothing at the end.
  explicit Outage(std::string output, std::function<void(const std::string&)> report = {});

  void note_failure(const std::string& cause);

  /// It ends an outage only if the latest failure is some seconds old: on a disk that is nearly
  /// full, small writes still succeed.
  void note_success();

  /// Does `work`, and notes how it went. Returns false if it threw Error.
  bool attempt(const std::function<void()>& work);

 private:
  std::string output_;
  std::function<void(const std::string&)> report_;
  std::mutex mutex_;
  std::optional<std::chrono::steady_clock::time_point> failed_at_;
};

}  // namespace pulvinar::watch
