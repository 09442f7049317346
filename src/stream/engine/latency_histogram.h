#pragma once

#include <array>
#include <cstdint>

namespace pulvinar::stream {

/// Counts delays in buckets, eight to an octave from 0.125 ms to over two minutes.
class LatencyHistogram {
 public:
  void add(double seconds);
  void add(const LatencyHistogram& other);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] double total_seconds() const { return total_seconds_; }
  [[nodiscard]] double longest_seconds() const { return longest_seconds_; }

  /// What `share` of the delays do not exceed: never too low, and at most 9% too high.
  [[nodiscard]] double quantile(double share) const;

  /// The number of delays up to `seconds`, which is exact for 1 ms times a power of two.
  [[nodiscard]] std::int64_t count_up_to(double seconds) const;

 private:
  static constexpr int kBuckets = 162;

  std::array<std::int64_t, kBuckets> buckets_{};
  std::int64_t count_ = 0;
  double total_seconds_ = 0;
  double longest_seconds_ = 0;
};

}  // namespace pulvinar::stream
