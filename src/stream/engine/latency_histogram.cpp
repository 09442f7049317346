#include "stream/engine/latency_histogram.h"

#include <algorithm>
#include <cmath>

namespace pulvinar::stream {
namespace {

constexpr double kShortestSeconds = 0.001 / 8;
constexpr double kBucketsPerOctave = 8;

double upper_bound(int bucket) {
  return kShortestSeconds * std::exp2(bucket / kBucketsPerOctave);
}

}  // namespace

void LatencyHistogram::add(double seconds) {
  const double octaves = std::log2(std::max(seconds, kShortestSeconds) / kShortestSeconds);
  ++buckets_[std::min(static_cast<int>(std::ceil(octaves * kBucketsPerOctave)), kBuckets - 1)];
  ++count_;
  total_seconds_ += seconds;
  longest_seconds_ = std::max(longest_seconds_, seconds);
}

void LatencyHistogram::add(const LatencyHistogram& other) {
  for (int bucket = 0; bucket < kBuckets; ++bucket) buckets_[bucket] += other.buckets_[bucket];
  count_ += other.count_;
  total_seconds_ += other.total_seconds_;
  longest_seconds_ = std::max(longest_seconds_, other.longest_seconds_);
}

double LatencyHistogram::quantile(double share) const {
  const auto wanted = static_cast<std::int64_t>(std::ceil(share * static_cast<double>(count_)));
  std::int64_t seen = 0;
  for (int bucket = 0; bucket < kBuckets - 1; ++bucket) {
    seen += buckets_[bucket];
    if (seen >= wanted) return std::min(upper_bound(bucket), longest_seconds_);
  }
  return longest_seconds_;
}

std::int64_t LatencyHistogram::count_up_to(double seconds) const {
  if (seconds >= longest_seconds_) return count_;
  std::int64_t seen = 0;
  for (int bucket = 0; bucket < kBuckets - 1 && upper_bound(bucket) <= seconds; ++bucket) {
    seen += buckets_[bucket];
  }
  return seen;
}

}  // namespace pulvinar::stream
