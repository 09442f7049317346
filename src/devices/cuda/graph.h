#pragma once

#include <functional>

#include "devices/device.h"

namespace pulvinar::devices::cuda {

/// As Queue::capture, through a CUDA graph. An Error from `work` only makes the result empty.
std::function<void()> capture_graph(Queue& queue, const std::function<void()>& work);

}  // namespace pulvinar::devices::cuda
