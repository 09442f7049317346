#include "stream/engine/workers.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

#include <map>
#include <mutex>
#include <utility>

#include "core/hand_over.h"

namespace pulvinar::stream {

struct Workers::Arena {
  explicit Arena(int threads) : arena(threads + 1, /*reserved_for_masters=*/1) {}

  tbb::global_control limit{tbb::global_control::max_allowed_parallelism,
                            static_cast<std::size_t>(tbb::info::default_concurrency()) + 1};
  tbb::task_arena arena;
};

Workers::Workers(int most) {
  static std::mutex mutex;
  // It outlives a caller's static objects.
  static auto* const in_use = new std::map<int, std::weak_ptr<Arena>>;
  const int cores = tbb::info::default_concurrency();
  const int threads = most > 0 && 2 * most <= cores ? most : cores;
  const std::scoped_lock lock(mutex);
  arena_ = (*in_use)[threads].lock();
  if (!arena_) (*in_use)[threads] = arena_ = std::make_shared<Arena>(threads);
}

Workers::~Workers() = default;

void Workers::execute(const std::function<void()>& work) {
  hand_over::send(&work);
  arena_->arena.execute([&work] {
    const hand_over::Scope worker(&work);
    work();
  });
  hand_over::receive(&work);
}

void Workers::enqueue(std::function<void()> task) {
  auto* const owned = new std::function<void()>(std::move(task));
  hand_over::send(owned);
  arena_->arena.enqueue([owned] {
    hand_over::receive(owned);
    (*std::unique_ptr<std::function<void()>>(owned))();
  });
}

void Workers::isolate(const std::function<void()>& work) {
  tbb::this_task_arena::isolate(work);
}

void SerialThread::enqueue(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  added_.notify_one();
}

void SerialThread::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (added_.wait(lock, stop, [&] { return !tasks_.empty(); })) {
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
  }
}

}  // namespace pulvinar::stream
