#include "watch/storage/worker.h"

#include <utility>

#include "core/log.h"

namespace pulvinar::watch {

void Worker::post(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return tasks_.size() < kMostTasks; });
  tasks_.push_back(std::move(task));
  changed_.notify_all();
}

void Worker::wait(std::chrono::seconds longest) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, longest, [&] { return tasks_.empty(); });
}

std::size_t Worker::backlog() const {
  const std::scoped_lock lock(mutex_);
  return tasks_.size();
}

void Worker::work(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !tasks_.empty(); })) {
    std::function<void()> task = std::move(tasks_.front());
    lock.unlock();
    try {
      std::exchange(task, nullptr)();
    } catch (const std::exception& error) {
      log::warning("{}", error.what());
    }
    lock.lock();
    tasks_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace pulvinar::watch
