#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "stream/engine/frame_task.h"
#include "stream/engine/wiring.h"
#include "stream/engine/workers.h"

namespace pulvinar::stream {

/// The TBB flow graph of one section. Each stage is an asynchronous node with a queue of its own:
/// the worker is free once the work is enqueued, and the batch moves on when the device calls back.
/// After an exception, that batch and all later ones fail.
class FlowGraph {
 public:
  /// Gets each batch in order, on a worker, with any failure in its tasks. It must not throw.
  using Finished = std::function<void(std::vector<Request>)>;

  FlowGraph(std::vector<NodePlan> plans, const LogicalDevice& home, const StreamFormat& format,
            Workers& workers, Observers observers, Finished finished);

  /// Waits for the batches. It is not for a worker.
  ~FlowGraph();

  /// Returns at once. One thread at a time may call it.
  void put(std::vector<Request> requests);

  [[nodiscard]] bool failed() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace pulvinar::stream
