#include "stream/engine/stage_instance.h"

#include <utility>

#include "core/error.h"

namespace pulvinar::stream {

StageInstance::StageInstance(NodePlan plan, const LogicalDevice& home, const StreamFormat& format,
                             Workers& workers, Observers observers)
    : plan_(std::move(plan)),
      workers_(workers),
      queue_(*plan_.device->device, StageClock(observers, plan_.stage.name, plan_.device->label)),
      stage_(plan_.stage.make({queue_.queue(), *plan_.device, home, format, observers})) {
  if (plan_.stage.thread == StageDescriptor::Thread::own) thread_.emplace();
  plan_.stage.make_state = nullptr;  // It belongs to one stream, which this may outlive.
}

StageInstance::~StageInstance() {
  try {
    queue_.queue().finish();
  } catch (const DeviceError&) {  // The streams have had it from their batches.
  }
}

void StageInstance::start(Call& call, std::span<const Request> requests,
                          std::vector<const Call*> inputs) {
  const bool is_transfer = plan_.index == NodePlan::kTransfer;
  std::vector<Batch::Entry> entries;
  for (const Request& request : requests) {
    FrameTask& task = *request.task;
    const int stage = request.first_stage + plan_.index;
    if (!request.due || (!is_transfer && task.done[stage] != 0)) continue;
    entries.push_back({&task.frame, is_transfer ? nullptr : (*task.states)[stage].get()});
    call.requests.push_back(&request);
  }
  if (entries.empty()) return std::exchange(call.done, nullptr)();

  call.batch.emplace(std::move(entries), *plan_.device, plan_.copies, [this, &call] {
    if (!call.batch->has_step()) return resume(call);
    workers_.enqueue([this, &call] { resume(call); });
  });
  auto begin = [this, &call, earlier = std::move(inputs)] {
    run(call, [&] {
      for (const Call* input : earlier) {
        if (input->span.end) queue_.queue().wait_for(*input->span.end);
      }
      call.span = queue_.enqueue([&] { stage_->enqueue(*call.batch); });
    });
  };
  thread_ ? thread_->enqueue(std::move(begin)) : begin();
}

void StageInstance::run(Call& call, const std::function<void()>& work) {
  Batch& batch = *call.batch;
  const bool is_first = !call.span.end;
  try {
    Workers::isolate(work);
    // Only an ordered stage still has its queue to itself in a later step.
    const bool waits = batch.has_step() || plan_.waits_for_device;
    if (waits && (is_first || plan_.stage.ordered)) queue_.queue().notify(batch.defer());
  } catch (...) {
    call.failure = std::current_exception();
  }
  if (batch.settle()) resume(call);
}

void StageInstance::resume(Call& call) {
  if (!call.failure) call.failure = call.batch->deferred_failure();
  if (call.failure || !call.batch->has_step()) return std::exchange(call.done, nullptr)();
  run(call, [&] { call.batch->run_step(); });
}

void StageInstance::mark(const Call& call) const {
  if (!call.batch || call.failure || plan_.index == NodePlan::kTransfer) return;
  for (int index = 0; const Batch::Entry& entry : call.batch->entries()) {
    const Request& request = *call.requests[index++];
    if (entry.failure) request.task->failure = entry.failure;
    if (!entry.failure) request.task->done[request.first_stage + plan_.index] = 1;
  }
}

void StageInstance::account(const Call& call) const {
  if (call.batch) queue_.account(call.span, call.batch->size());
}

}  // namespace pulvinar::stream
