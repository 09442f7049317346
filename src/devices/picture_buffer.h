#pragma once

#include <memory>

#include "core/picture.h"
#include "devices/device.h"

namespace pulvinar::devices {

/// A picture, with shared ownership of its pixels.
struct PictureBuffer {
  Picture picture;
  std::shared_ptr<void> owner;
};

/// Rows start on 64-byte boundaries.
PictureBuffer allocate_picture(BufferPool& pool, const PictureFormat& format);

/// Enqueues a copy between pictures of one format, each on the queue's device or on the host.
void copy_picture(Queue& queue, const Picture& target, const Picture& source);

}  // namespace pulvinar::devices
