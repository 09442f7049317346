#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <filesystem>
#include <memory>

#include "rig/stand_in/clock.h"
#include "rig/stand_in/description.h"

namespace pulvinar::rig {

/// What has happened on one card. Times are those of `now()`.
struct alignas(64) CardCounters {
  std::atomic<long> contexts;
  std::atomic<std::size_t> peak_bytes;
  std::atomic<long> refused_allocations;
  std::atomic<long> launches;
  std::atomic<long> collectives;
  std::atomic<long> decoded_frames;
  std::atomic<long> encoded_frames;
  std::atomic<long> started_decoders;
  std::atomic<long> peak_decoders;
  std::atomic<long> peak_encoders;
  std::atomic<long> refused_encoders;
  std::atomic<std::size_t> bytes_from_host;
  std::atomic<std::size_t> bytes_to_host;
  std::atomic<std::size_t> bytes_from_peers;
  std::atomic<long> stream_waits;  ///< Calls that made the host wait for a whole stream.

  std::atomic<double> slowdown = 1;  ///< A test may raise it, as if another program used the card.

  /// When the fault or the hang strikes, which may be after the program has ended. A test may set
  /// them while the program runs.
  std::atomic<double> fault_time = kNever;
  std::atomic<double> hang_time = kNever;
  std::atomic<double> first_error_time = kNever;  ///< When a call first returned the fault.
};

using Counters = std::array<CardCounters, kMostCards>;

/// Maps the file, and makes it if there is none. So a test can read the counters while a program
/// runs, and however it ends.
std::shared_ptr<Counters> map_counters(const std::filesystem::path& path);

template <class T>
void raise_to(std::atomic<T>& value, T least) {
  for (T seen = value; seen < least && !value.compare_exchange_weak(seen, least);) {
  }
}

template <class T>
void lower_to(std::atomic<T>& value, T most) {
  for (T seen = value; seen > most && !value.compare_exchange_weak(seen, most);) {
  }
}

}  // namespace pulvinar::rig
