#pragma once

#include <deque>
#include <memory>
#include <utility>

#include "stream/engine/frame_task.h"

namespace pulvinar::stream {

/// Holds frames back until enough of what follows them has come, and fills their `kUpcoming`.
class LookAhead {
 public:
  explicit LookAhead(StageDescriptor::LookAhead length) : length_(length) {}

  [[nodiscard]] const std::deque<std::shared_ptr<FrameTask>>& tasks() const { return tasks_; }

  void push(std::shared_ptr<FrameTask> task) {
    unseen_.push_back(&task->frame);
    tasks_.push_back(std::move(task));
  }

  /// The oldest frame if it is due, or else null. All are due once the stream has `ended`.
  std::shared_ptr<FrameTask> pop(bool ended) {
    constexpr double kRounding = 1e-6;
    if (tasks_.empty()) return nullptr;
    const double seen = tasks_.back()->frame.time() - tasks_.front()->frame.time();
    const bool due = seen + kRounding >= length_.seconds || tasks_.size() > length_.most_frames;
    if (!due && !ended) return nullptr;
    std::shared_ptr<FrameTask> oldest = std::move(tasks_.front());
    tasks_.pop_front();
    oldest->frame.set(kUpcoming, {std::exchange(unseen_, {}), ended});
    return oldest;
  }

 private:
  StageDescriptor::LookAhead length_;
  std::deque<std::shared_ptr<FrameTask>> tasks_;
  std::vector<const FrameContext*> unseen_;
};

}  // namespace pulvinar::stream
