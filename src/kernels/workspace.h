#pragma once

#include "devices/device.h"
#include "devices/plane_batch.h"

namespace pulvinar::kernels {

/// A queue, and memory that only it uses. So planes may be dropped once their work is enqueued.
struct Workspace {
  devices::Queue& queue;
  devices::BufferPool& memory;

  /// Uninitialised.
  template <class T>
  [[nodiscard]] devices::PlaneBatch<T> take(Size size, int count = 1) const {
    return {memory, size, count};
  }
};

}  // namespace pulvinar::kernels
