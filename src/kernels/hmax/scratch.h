#pragma once

#include <bit>
#include <cstddef>

#include "core/image_view.h"
#include "devices/device.h"

namespace pulvinar::kernels::hmax {

/// One queue's workspace for batches whose pictures differ in size from each to the next. It only
/// grows, so it soon stops allocating. Keep it until the queue has finished with it.
template <class T>
class Scratch {
 public:
  explicit Scratch(devices::Queue& queue) : queue_(&queue) {}

  /// Uninitialised. It invalidates the previous result.
  Planes<T> take(Size size, int count) {
    const std::size_t bytes = sizeof(T) * size.area() * count;
    if (bytes > capacity_) {
      queue_->finish();
      buffer_ = queue_->device().memory().acquire(std::bit_ceil(bytes));
      capacity_ = std::bit_ceil(bytes);
    }
    return {reinterpret_cast<T*>(buffer_.get()), size, count};
  }

 private:
  devices::Queue* queue_;
  devices::Buffer buffer_;
  std::size_t capacity_ = 0;
};

}  // namespace pulvinar::kernels::hmax
