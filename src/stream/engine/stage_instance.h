#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "stream/engine/ticket.h"
#include "stream/engine/wiring.h"
#include "stream/engine/workers.h"

namespace pulvinar::stream {

/// A stage on its device, with its queue. It sees each batch through the stage's steps and waits.
class StageInstance {
 public:
  /// One batch's way through the stage.
  struct Visit {
    std::optional<Batch> batch;            ///< None if no frame was due.
    std::vector<const Request*> requests;  ///< One for each of its frames.
    StageQueue::Lap lap;
    std::exception_ptr failure;
    std::function<void()> done;  ///< Called once, on any thread.
  };

  StageInstance(NodePlan plan, const LogicalDevice& home, const StreamFormat& format,
                Workers& workers, Observers observers);

  /// Waits for the queue, before the stage frees what that may be using.
  ~StageInstance();

  [[nodiscard]] const NodePlan& plan() const { return plan_; }

  /// Returns without waiting. `inputs` are the visits of the nodes before it.
  void start(Visit& visit, std::span<const Request> requests, std::vector<const Visit*> inputs);

  // These two are for one thread at a time, once the batch has left every node.

  /// Marks the tickets that the stage has completed, or has failed one by one.
  void mark(const Visit& visit) const;
  void account(const Visit& visit) const;

 private:
  void run(Visit& visit, const std::function<void()>& work);
  void resume(Visit& visit);

  NodePlan plan_;
  Workers& workers_;
  StageQueue queue_;
  std::unique_ptr<Stage> stage_;
  std::optional<SerialThread> thread_;  ///< If the stage blocks.
};

}  // namespace pulvinar::stream
