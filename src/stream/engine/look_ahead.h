#pragma once

#include <deque>
#include <memory>
#include <utility>

#include "stream/engine/ticket.h"

namespace pulvinar::stream {

/// Holds frames back until enough of what follows them has come, and fills their `kUpcoming`.
class LookAhead {
 public:
  explicit LookAhead(StageDescriptor::LookAhead length) : length_(length) {}

  [[nodiscard]] const std::deque<std::shared_ptr<Ticket>>& tickets() const { return tickets_; }

  void push(std::shared_ptr<Ticket> ticket) {
    unseen_.push_back(&ticket->frame);
    tickets_.push_back(std::move(ticket));
  }

  /// The oldest frame if it is due, or else null. All are due once the stream has `ended`.
  std::shared_ptr<Ticket> pop(bool ended) {
    constexpr double kRounding = 1e-6;
    if (tickets_.empty()) return nullptr;
    const double seen = tickets_.back()->frame.time() - tickets_.front()->frame.time();
    const bool due = seen + kRounding >= length_.seconds || tickets_.size() > length_.most_frames;
    if (!due && !ended) return nullptr;
    std::shared_ptr<Ticket> oldest = std::move(tickets_.front());
    tickets_.pop_front();
    oldest->frame.set(kUpcoming, {std::exchange(unseen_, {}), ended});
    return oldest;
  }

 private:
  StageDescriptor::LookAhead length_;
  std::deque<std::shared_ptr<Ticket>> tickets_;
  std::vector<const FrameContext*> unseen_;
};

}  // namespace pulvinar::stream
