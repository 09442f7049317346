#pragma once

#include <cstdint>
#include <deque>

namespace pulvinar::media {

/// Decoding timestamps for an encoder whose own are wrong: the presentation timestamps in the order
/// in which they were sent, `delay` frames late. They rise, and never pass their packet's own.
class DecodeTimes {
 public:
  /// No packet may come more than `delay` places after its place in presentation order.
  explicit DecodeTimes(int delay) : delay_(delay) {}

  void add_frame(std::int64_t pts, std::int64_t duration) {
    for (; delay_ > 0; --delay_) times_.push_back(pts - delay_ * duration);
    times_.push_back(pts);
  }

  /// For the next packet, of which there is at most one for each frame.
  std::int64_t next() {
    const std::int64_t time = times_.front();
    times_.pop_front();
    return time;
  }

 private:
  int delay_;  ///< Until the first frame.
  std::deque<std::int64_t> times_;
};

}  // namespace pulvinar::media
