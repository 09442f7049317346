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

void StageInstance::start(Visit& visit, std::span<const Request> requests,
                          std::vector<const Visit*> inputs) {
  const bool is_transfer = plan_.index == NodePlan::kTransfer;
  std::vector<Batch::Entry> entries;
  for (const Request& request : requests) {
    Ticket& ticket = *request.ticket;
    const int stage = request.first_stage + plan_.index;
    if (!request.due || (!is_transfer && ticket.done[stage] != 0)) continue;
    entries.push_back({&ticket.frame, is_transfer ? nullptr : (*ticket.states)[stage].get()});
    visit.requests.push_back(&request);
  }
  if (entries.empty()) return std::exchange(visit.done, nullptr)();

  visit.batch.emplace(std::move(entries), *plan_.device, plan_.copies, [this, &visit] {
    if (!visit.batch->has_step()) return resume(visit);
    workers_.enqueue([this, &visit] { resume(visit); });
  });
  auto begin = [this, &visit, earlier = std::move(inputs)] {
    run(visit, [&] {
      for (const Visit* input : earlier) {
        if (input->lap.end) queue_.queue().wait_for(*input->lap.end);
      }
      visit.lap = queue_.enqueue([&] { stage_->enqueue(*visit.batch); });
    });
  };
  thread_ ? thread_->enqueue(std::move(begin)) : begin();
}

void StageInstance::run(Visit& visit, const std::function<void()>& work) {
  Batch& batch = *visit.batch;
  const bool is_first = !visit.lap.end;
  try {
    Workers::isolate(work);
    // Only an ordered stage still has its queue to itself in a later step.
    const bool waits = batch.has_step() || plan_.waits_for_device;
    if (waits && (is_first || plan_.stage.ordered)) queue_.queue().notify(batch.defer());
  } catch (...) {
    visit.failure = std::current_exception();
  }
  if (batch.settle()) resume(visit);
}

void StageInstance::resume(Visit& visit) {
  if (!visit.failure) visit.failure = visit.batch->deferred_failure();
  if (visit.failure || !visit.batch->has_step()) return std::exchange(visit.done, nullptr)();
  run(visit, [&] { visit.batch->run_step(); });
}

void StageInstance::mark(const Visit& visit) const {
  if (!visit.batch || visit.failure || plan_.index == NodePlan::kTransfer) return;
  for (int index = 0; const Batch::Entry& entry : visit.batch->entries()) {
    const Request& request = *visit.requests[index++];
    if (entry.failure) request.ticket->failure = entry.failure;
    if (!entry.failure) request.ticket->done[request.first_stage + plan_.index] = 1;
  }
}

void StageInstance::account(const Visit& visit) const {
  if (visit.batch) queue_.account(visit.lap, visit.batch->size());
}

}  // namespace pulvinar::stream
