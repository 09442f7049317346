#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "stream/engine/frame_task.h"
#include "stream/engine/wiring.h"
#include "stream/engine/workers.h"

namespace pulvinar::stream {

/// A stage on its device, with its queue. It sees each batch through the stage's steps and waits.
class StageInstance {
 public:
  /// One batch's way through the stage.
  struct Call {
    std::optional<Batch> batch;            ///< None if no frame was due.
    std::vector<const Request*> requests;  ///< One for each of its frames.
    StageQueue::TimedSpan span;
    std::exception_ptr failure;
    std::function<void()> done;  ///< Called once, on any thread.
  };

  StageInstance(NodePlan plan, const LogicalDevice& home, const StreamFormat& format,
                Workers& workers, Observers observers);

  /// Waits for the queue, before the stage frees what that may be using.
  ~StageInstance();

  [[nodiscard]] const NodePlan& plan() const { return plan_; }

  /// Returns without waiting. `inputs` are the calls of the nodes before it.
  void start(Call& call, std::span<const Request> requests, std::vector<const Call*> inputs);

  // These two are for one thread at a time, once the batch has left every node.

  /// Marks the tasks that the stage has completed, or has failed one by one.
  void mark(const Call& call) const;
  void account(const Call& call) const;

 private:
  void run(Call& call, const std::function<void()>& work);
  void resume(Call& call);

  NodePlan plan_;
  Workers& workers_;
  StageQueue queue_;
  std::unique_ptr<Stage> stage_;
  std::optional<SerialThread> thread_;  ///< If the stage blocks.
};

}  // namespace pulvinar::stream
