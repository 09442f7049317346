#pragma once

#include <algorithm>
#include <limits>

namespace pulvinar::media {

/// Picks evenly spaced frames, at most `rate` a second.
class RateLimiter {
 public:
  /// `source_interval` is the usual time from frame to frame.
  RateLimiter(double rate, double source_interval)
      : interval_(1 / rate), jitter_(std::min(interval_, source_interval) / 4) {}

  [[nodiscard]] double interval() const { return interval_; }

  /// For each frame in turn.
  bool keeps(double time) {
    if (time < due_ - jitter_) return false;
    due_ = (time - due_ < interval_ ? due_ : time) + interval_;  // A pause saves up no frames.
    return true;
  }

 private:
  double interval_;
  double jitter_;
  double due_ = -std::numeric_limits<double>::infinity();
};

}  // namespace pulvinar::media
