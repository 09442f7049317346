#pragma once

#include "devices/buffer_pool.h"

namespace pulvinar::devices {

/// Takes several blocks of one size from `source` at once, when many of that size are in use: a
/// GPU's driver is slow for each allocation, however small. At most a fifth is taken ahead of need.
/// Sizes must be multiples of the alignment that blocks need. Thread safe.
BufferPool::Allocator in_slabs(BufferPool::Allocator source);

}  // namespace pulvinar::devices
