#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "devices/picture_buffer.h"
#include "devices/plane_batch.h"

namespace pulvinar::devices {

/// Copies finished pixels from one logical device to another, and waits for the copy. If both use
/// host memory, it returns the same pixels. The devices must outlive it.
class BlockingCopier {
 public:
  PictureBuffer copy(const PictureBuffer& picture, Device& from, Device& to);
  PlaneBatch<std::uint8_t> copy(const PlaneBatch<std::uint8_t>& planes, Device& from, Device& to);

 private:
  template <class Pixels>
  Pixels copy_pixels(const Pixels& pixels, Device& from, Device& to);

  std::map<Device*, std::unique_ptr<Queue>> queues_;
};

}  // namespace pulvinar::devices
