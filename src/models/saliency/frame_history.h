#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "devices/device.h"

namespace pulvinar::models {

/// What one stream's latest frames have left on a device, the latest first. Empty at its start.
using FrameHistory = std::vector<devices::Buffer>;

/// Moves histories on, for a kernel that leaves an array of `T` for each frame.
template <class T>
class HistoryPool {
 public:
  /// A frame reads what `past` frames before it have left, `bytes` each.
  HistoryPool(devices::Device& device, std::size_t bytes, int past)
      : pool_(device.make_private_pool()), bytes_(bytes), past_(past) {}

  /// The batch before must have been enqueued.
  void begin_batch() { retired_.clear(); }

  /// Adds a frame. Returns its own array and those of the frames before it, until the next call.
  std::span<T* const> advance(FrameHistory& history) {
    history.insert(history.begin(), pool_.acquire(bytes_));
    arrays_.clear();
    for (const devices::Buffer& each : history) arrays_.push_back(reinterpret_cast<T*>(each.get()));
    if (std::ssize(history) > past_) {
      retired_.push_back(std::move(history.back()));
      history.pop_back();
    }
    return arrays_;
  }

 private:
  devices::BufferPool pool_;
  std::size_t bytes_;
  int past_;
  std::vector<T*> arrays_;
  std::vector<devices::Buffer> retired_;  ///< Dropped from the histories; this batch reads them.
};

}  // namespace pulvinar::models
