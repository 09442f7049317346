#include "devices/watchdog.h"

#include <fmt/core.h>

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include "core/environment.h"
#include "core/error.h"

namespace pulvinar::devices {

using namespace std::chrono_literals;

std::chrono::duration<double> gpu_timeout() {
  return seconds_from_environment("PULVINAR_GPU_TIMEOUT", "for no limit").value_or(20) * 1s;
}

/// As many threads as there are calls at once. Nobody joins them, since they may never return.
class Watchdog::Threads : public std::enable_shared_from_this<Threads> {
 public:
  void start(std::packaged_task<void()> task) {
    std::unique_lock lock(mutex_);
    if (tasks_.size() == idle_) {
      std::thread(&Threads::serve, shared_from_this()).detach();
      ++idle_;
    }
    tasks_.push_back(std::move(task));
    lock.unlock();
    added_.notify_one();
  }

 private:
  void serve() {
    constexpr auto kIdleTime = 2s;
    std::unique_lock lock(mutex_);
    while (added_.wait_for(lock, kIdleTime, [&] { return !tasks_.empty(); })) {
      std::packaged_task<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      --idle_;
      lock.unlock();
      std::exchange(task, {})();
      lock.lock();
      ++idle_;
    }
    --idle_;
  }

  std::mutex mutex_;
  std::condition_variable added_;
  std::deque<std::packaged_task<void()>> tasks_;
  std::size_t idle_ = 0;
};

Watchdog::Watchdog(std::string device_name, std::chrono::duration<double> limit)
    : device_name_(std::move(device_name)), limit_(limit), threads_(std::make_shared<Threads>()) {}

void Watchdog::run(std::function<void()> call) {
  // Time is counted in steps, so that a process that was suspended does not blame the GPU.
  constexpr auto kStep = 50ms;
  check();
  std::packaged_task<void()> task(
      [own = std::move(call)]() mutable { std::exchange(own, nullptr)(); });
  std::future<void> result = task.get_future();
  threads_->start(std::move(task));
  for (auto waited = kStep; result.wait_for(kStep) != std::future_status::ready; waited += kStep) {
    if (limit_ > 0s && waited >= limit_) hung_ = true;
    check();
  }
  result.get();
}

void Watchdog::check() const {
  if (!hung_) return;
  throw DeviceError(fmt::format(
      "{} has not answered for {:g} s; check it with nvidia-smi, or raise PULVINAR_GPU_TIMEOUT",
      device_name_, limit_.count()));
}

}  // namespace pulvinar::devices
