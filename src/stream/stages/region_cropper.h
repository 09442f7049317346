#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "devices/plane_batch.h"
#include "kernels/crop/cropper.h"
#include "kernels/kernel_table.h"
#include "models/recognition/images.h"

namespace pulvinar::stream {

/// Makes a recogniser's input of parts of the pictures that one device holds. Only the crops cross
/// to the host.
class RegionCropper {
 public:
  /// One window's crop. Keep it until the queue has finished; only then can it be read.
  struct Crop {
    devices::PlaneBatch<std::uint8_t> on_device;
    devices::PlaneBatch<std::uint8_t> on_host;

    [[nodiscard]] models::Example example() const {
      return {on_host.size(), {on_host.data(), on_host.data() + on_host.bytes()}};
    }
  };

  explicit RegionCropper(devices::Queue& queue)
      : queue_(queue), cropper_(kernels::kernels_for(queue.device()).make_cropper(queue)) {}

  Crop enqueue(const Picture& picture, Rect window, Size size, int channels) {
    Crop crop{{queue_.device().memory(), size, channels},
              {queue_.device().staging(), size, channels}};
    cropper_->run(picture, {&window, 1}, crop.on_device.view());
    queue_.copy(crop.on_host.data(), crop.on_device.data(), crop.on_device.bytes());
    return crop;
  }

 private:
  devices::Queue& queue_;
  std::unique_ptr<kernels::Cropper> cropper_;
};

}  // namespace pulvinar::stream
