#include "stream/engine/flow_graph.h"

#include <tbb/flow_graph.h>

#include <atomic>
#include <cstddef>
#include <deque>
#include <limits>
#include <list>
#include <mutex>
#include <utility>

#include "core/hand_over.h"
#include "stream/engine/stage_instance.h"

namespace pulvinar::stream {
namespace {

namespace flow = tbb::flow;

/// A batch in the graph. It owns all that a device may still be working on.
struct BatchInFlight {
  BatchInFlight(std::vector<Request> frames, std::size_t nodes)
      : requests(std::move(frames)), calls(nodes), arrivals(nodes + 1) {}

  std::vector<Request> requests;
  std::vector<StageInstance::Call> calls;
  std::vector<std::atomic<std::size_t>> arrivals;  ///< At each node's join, and at the exit's.
};

/// A plain value, so that TBB's own code touches nothing of ours.
struct Message {
  std::size_t number = 0;  ///< From 0, without gaps: a batch that fails goes on to the exit.
  BatchInFlight* batch = nullptr;
};

/// Passes each batch on once it has come by all its edges, in the order of their numbers. TBB's own
/// join has a number of ports that is fixed at compile time.
struct OrderedJoin {
  using Counter = flow::multifunction_node<Message, std::tuple<Message>, flow::lightweight>;

  OrderedJoin(flow::graph& graph, std::size_t index)
      : input(graph, flow::unlimited,
              [this, index](const Message& message, auto& ports) noexcept {
                hand_over::receive(message.batch);
                if (++message.batch->arrivals[index] == edges) std::get<0>(ports).try_put(message);
              }),
        output(graph, [](const Message& message) { return message.number; }) {
    flow::make_edge(flow::output_port<0>(input), output);
  }

  void follow(flow::sender<Message>& earlier) {
    flow::make_edge(earlier, input);
    ++edges;
  }

  Counter input;
  flow::sequencer_node<Message> output;
  std::size_t edges = 0;
};

}  // namespace

class FlowGraph::Impl {
 public:
  Impl(std::list<StageInstance> stages, Workers& workers, Finished finished)
      : stages_(std::move(stages)), workers_(workers), finished_(std::move(finished)) {
    std::set<int> read;
    for (StageInstance& stage : stages_) {
      const std::size_t index = nodes_.size();
      OrderedJoin& join = joins_.emplace_back(graph_, index);
      nodes_.emplace_back(graph_, flow::serial,
                          [this, &stage, index](const Message& message, auto& gateway) {
                            start(stage, index, message, gateway);
                          });
      if (stage.plan().inputs.empty()) join.follow(entry_);
      for (const int input : stage.plan().inputs) join.follow(flow::output_port<0>(nodes_[input]));
      flow::make_edge(join.output, nodes_.back());
      read.insert(stage.plan().inputs.begin(), stage.plan().inputs.end());
    }
    OrderedJoin& last = joins_.emplace_back(graph_, nodes_.size());
    for (int index = 0; index < std::ssize(nodes_); ++index) {
      if (!read.contains(index)) last.follow(flow::output_port<0>(nodes_[index]));
    }
    flow::make_edge(last.output, exit_);
    // Making an edge leaves a task with this thread, which busy workers would never come to steal.
    graph_.wait_for_all();
  }

  /// Waits for all batches, and leaves only TBB's nodes to be destroyed.
  void close() {
    graph_.wait_for_all();
    hand_over::receive(this);
    stages_.clear();
    failed_.clear();
  }

  // A worker prefers the tasks that it made itself. If it put the next batch in directly, a graph
  // that is never idle would keep it for good.
  void put(std::vector<Request> requests) {
    const std::scoped_lock lock(mutex_);
    const Message message{batches_++, &in_flight_.emplace_back(std::move(requests), nodes_.size())};
    hand_over::send(message.batch);
    graph_.reserve_wait();
    workers_.enqueue([this, message] {
      entry_.try_put(message);
      hand_over::send(this);
      graph_.release_wait();
    });
  }

  /// That of the first batch to fail, if it is not after batch `number`.
  std::exception_ptr failure_by(std::size_t number) const {
    const std::scoped_lock lock(mutex_);
    return first_failed_ <= number ? failure_ : nullptr;
  }

 private:
  using Node = flow::async_node<Message, Message>;

  void start(StageInstance& stage, std::size_t index, Message message,
             Node::gateway_type& gateway) {
    const hand_over::Scope serial(&stage);
    hand_over::receive(message.batch);
    StageInstance::Call& call = message.batch->calls[index];
    gateway.reserve_wait();
    call.done = [this, &call, message, &gateway] {
      if (call.failure) note_failure(message.number, call.failure);
      hand_over::send(message.batch);
      hand_over::send(this);
      gateway.try_put(message);
      gateway.release_wait();
    };
    std::vector<const StageInstance::Call*> inputs;
    for (const int input : stage.plan().inputs) inputs.push_back(&message.batch->calls[input]);
    const bool skips = failure_by(message.number) != nullptr;
    stage.start(call, skips ? std::span<const Request>() : message.batch->requests,
                std::move(inputs));
    hand_over::send(this);
  }

  void note_failure(std::size_t number, std::exception_ptr failure) {
    const std::scoped_lock lock(mutex_);
    if (number >= first_failed_) return;
    first_failed_ = number;
    failure_ = std::move(failure);
  }

  void leave(Message message) {
    const hand_over::Scope serial(this);
    hand_over::receive(message.batch);
    BatchInFlight& batch = *message.batch;
    for (auto call = batch.calls.begin(); const StageInstance& stage : stages_) {
      stage.mark(*call);
      try {
        if (!failure_by(message.number)) stage.account(*call);
      } catch (...) {
        note_failure(message.number, std::current_exception());
      }
      ++call;
    }
    const std::exception_ptr failure = failure_by(message.number);
    std::vector<Request> requests = batch.requests;
    for (const Request& request : requests) {
      if (failure) request.task->failure = failure;
    }
    {
      const std::scoped_lock lock(mutex_);
      // A device may still be working on a batch that has failed.
      if (failure) failed_.splice(failed_.end(), in_flight_, in_flight_.begin());
      if (!failure) in_flight_.pop_front();
    }
    finished_(std::move(requests));
  }

  mutable std::mutex mutex_;
  std::size_t batches_ = 0;
  std::size_t first_failed_ = std::numeric_limits<std::size_t>::max();
  std::exception_ptr failure_;
  std::list<BatchInFlight> in_flight_;
  std::list<BatchInFlight> failed_;

  std::list<StageInstance> stages_;
  Workers& workers_;
  Finished finished_;

  flow::graph graph_;
  flow::broadcast_node<Message> entry_{graph_};
  std::deque<OrderedJoin> joins_;
  std::deque<Node> nodes_;
  flow::function_node<Message> exit_{graph_, flow::serial,
                                     [this](const Message& message) { leave(message); }};
};

FlowGraph::FlowGraph(std::vector<NodePlan> plans, const LogicalDevice& home,
                     const StreamFormat& format, Workers& workers, Observers observers,
                     Finished finished) {
  std::list<StageInstance> stages;
  for (NodePlan& plan : plans)
    stages.emplace_back(std::move(plan), home, format, workers, observers);
  workers.execute([&] {
    [[maybe_unused]] const hand_over::TbbNodes unchecked;
    impl_ = std::make_unique<Impl>(std::move(stages), workers, std::move(finished));
  });
}

FlowGraph::~FlowGraph() {
  impl_->close();
  [[maybe_unused]] const hand_over::TbbNodes unchecked;
  impl_.reset();
}

void FlowGraph::put(std::vector<Request> requests) {
  impl_->put(std::move(requests));
}

bool FlowGraph::failed() const {
  return impl_->failure_by(std::numeric_limits<std::size_t>::max()) != nullptr;
}

}  // namespace pulvinar::stream
