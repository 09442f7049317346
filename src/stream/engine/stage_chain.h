#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "stream/engine/batcher.h"
#include "stream/engine/placement.h"

namespace pulvinar::stream {

class Engine;

/// One stream's frames in the sections of one phase. They leave in the order in which they came.
/// Its methods need the owner's mutex to be held, except where they say otherwise.
class StageChain {
 public:
  /// Needs no lock, and may take long. `on_progress` is called on a worker, under the lock.
  StageChain(Engine& engine, const Schedule& schedule, Phase phase, const Placement& placement,
             const StreamFormat& format, std::mutex& mutex, std::function<void()> on_progress);

  /// Takes the lock itself, and waits for the frames that have started.
  ~StageChain();

  /// The frame starts at the next `submit`.
  void push(std::shared_ptr<FrameTask> task, bool may_wait = false);
  void submit();

  /// Submits the frames that may wait, without filling their batch.
  void flush();

  /// Starts no more frames, and waits for those that have started. Returns them all.
  std::deque<std::shared_ptr<FrameTask>> cancel(std::unique_lock<std::mutex>& lock);

  /// The oldest frame, if it has passed all the sections or has failed.
  [[nodiscard]] FrameTask* ready() const;
  std::shared_ptr<FrameTask> pop();

  [[nodiscard]] const std::deque<std::shared_ptr<FrameTask>>& tasks() const { return tasks_; }
  [[nodiscard]] int size() const { return static_cast<int>(tasks_.size()); }

  /// The frames that are not ready.
  [[nodiscard]] int busy() const { return busy_; }

  /// How many frames keep all its sections at work.
  [[nodiscard]] int depth() const { return depth_; }

  [[nodiscard]] int first_capacity() const {
    return links_.empty() ? 1 : links_.front().batcher->capacity();
  }

  /// For a Batcher. It takes the lock itself.
  void take_back(std::span<Request> requests);

 private:
  struct Link {
    const Section* section;
    std::shared_ptr<Batcher> batcher;
    std::vector<Request> unsent{};
    int busy = 0;
    std::exception_ptr failure{};  ///< No later frame may get past it.
  };

  void forward(std::shared_ptr<FrameTask> task, bool may_wait);

  std::mutex& mutex_;
  std::function<void()> on_progress_;
  std::vector<Link> links_;
  std::deque<std::shared_ptr<FrameTask>> tasks_;
  int depth_ = 1;
  int busy_ = 0;
  bool cancelled_ = false;
  std::condition_variable idle_;
};

}  // namespace pulvinar::stream
