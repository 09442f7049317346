#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace pulvinar::watch {

/// Runs tasks in order on a thread of its own, so that a slow disk holds up no camera. Destruction
/// waits for them all. What a task throws is logged. Thread safe.
class Worker {
 public:
  static constexpr std::size_t kMostTasks = 100'000;

  /// Waits only while there are kMostTasks.
  void post(std::function<void()> task);

  /// Until no task is left, or for at most that long.
  void wait(std::chrono::seconds longest);

  /// The tasks that have not ended.
  [[nodiscard]] std::size_t backlog() const;

 private:
  void work(const std::stop_token& stop);

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::function<void()>> tasks_;
  std::jthread thread_{[this](const std::stop_token& stop) { work(stop); }};
};

}  // namespace pulvinar::watch
