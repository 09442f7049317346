#include "stream/engine/stage_chain.h"

#include <utility>

#include "stream/engine/engine.h"

namespace pulvinar::stream {

StageChain::StageChain(Engine& engine, const Schedule& schedule, Phase phase,
                       const Placement& placement, const StreamFormat& format, std::mutex& mutex,
                       std::function<void()> on_progress)
    : mutex_(mutex), on_progress_(std::move(on_progress)) {
  const DeviceList devices = place_stages(schedule.stages(), placement, engine.devices());
  // After the look-ahead, frames must be safe from the failure of any device.
  const LogicalDevice& home = phase == Phase::delayed ? engine.devices().host() : *placement.home;
  for (const Section& section : schedule.sections()) {
    if (section.phase != phase) continue;
    links_.push_back(
        {&section,
         engine.batcher(schedule.stages().subspan(section.first, section.count),
                        std::span(devices).subspan(section.first, section.count), home, format)});
  }
}

StageChain::~StageChain() {
  std::unique_lock lock(mutex_);
  cancel(lock);
}

void StageChain::push(std::shared_ptr<Ticket> ticket, bool patient) {
  ticket->position = ticket->ends_run ? links_.size() : 0;
  ticket->ready = false;
  tickets_.push_back(ticket);
  forward(std::move(ticket), patient);
}

void StageChain::forward(std::shared_ptr<Ticket> ticket, bool patient) {
  for (; ticket->position < links_.size() && !ticket->failure; ++ticket->position) {
    Link& link = links_[ticket->position];
    const bool due = (link.section->demand & ticket->demand) != 0;
    if (!due && link.busy == 0 && !link.failure) continue;  // It overtakes no frame.
    ++link.busy;
    ++busy_;
    link.unsent.push_back({std::move(ticket), this, link.section->first, due, patient});
    return;
  }
  ticket->ready = true;
}

void StageChain::submit() {
  for (Link& link : links_) {
    if (!link.unsent.empty()) link.batcher->submit(link.unsent);
    link.unsent.clear();
  }
}

void StageChain::flush() {
  if (!links_.empty()) links_.front().batcher->flush();
}

void StageChain::take_back(std::span<Request> requests) {
  const std::scoped_lock lock(mutex_);
  for (Request& request : requests) {
    Ticket& ticket = *request.ticket;
    Link& link = links_[ticket.position++];
    --link.busy;
    --busy_;
    if (!link.failure) link.failure = ticket.failure;
    ticket.failure = link.failure;
    if (!ticket.failure) link.section->trim(ticket.frame, ticket.demand);
    if (!cancelled_) forward(std::move(request.ticket), false);
  }
  if (cancelled_) return idle_.notify_all();
  submit();
  on_progress_();
}

std::deque<std::shared_ptr<Ticket>> StageChain::cancel(std::unique_lock<std::mutex>& lock) {
  cancelled_ = true;
  for (const Link& link : links_) busy_ -= link.batcher->withdraw(this);
  idle_.wait(lock, [&] { return busy_ == 0; });
  return std::exchange(tickets_, {});
}

Ticket* StageChain::ready() const {
  return !tickets_.empty() && tickets_.front()->ready ? tickets_.front().get() : nullptr;
}

std::shared_ptr<Ticket> StageChain::pop() {
  std::shared_ptr<Ticket> ticket = std::move(tickets_.front());
  tickets_.pop_front();
  return ticket;
}

int StageChain::depth() const {
  int frames = 1;
  for (const Link& link : links_) frames += 2 * link.batcher->capacity();
  return frames;
}

}  // namespace pulvinar::stream
