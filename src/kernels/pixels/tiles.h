#pragma once

#include <functional>

#include "core/geometry.h"

namespace pulvinar::kernels::cpu {

/// Calls `work` on tiles that cover `size` and start at even coordinates, several at a time. A few
/// planes of one fit a core's cache. The CPU's queues and kernels may be used from all at once.
void for_tiles(Size size, const std::function<void(Rect)>& work);

}  // namespace pulvinar::kernels::cpu
