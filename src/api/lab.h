#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "api/studio.h"
#include "devices/blocking_copier.h"
#include "operators/device_context.h"

namespace pulvinar::api {

/// Where a Vision works: one device, and the way to it from the caller's frames and back.
class Lab {
 public:
  explicit Lab(std::shared_ptr<devices::Device> device);

  [[nodiscard]] devices::DeviceId id() const { return device_->id(); }
  [[nodiscard]] operators::DeviceContext& context() { return context_; }

  /// A complete picture on the device. It may view the caller's pixels.
  devices::PictureBuffer bring(const Surface& surface);

  /// Writes a picture of the device, in the source's format, to `target`.
  void hand_back(const devices::PictureBuffer& picture, const Surface& source,
                 const Surface& target);

  /// Packed red, green and blue, of a complete picture of the device that is `format_for_rgb`.
  std::vector<std::uint8_t> to_rgb(const devices::PictureBuffer& picture);

  /// Frees the work space of earlier calls, unless they were for pictures of this size.
  void prepare_for(Size size);

 private:
  const std::shared_ptr<devices::Device>& holder_of(const Surface& surface);

  std::shared_ptr<devices::Device> device_;
  std::shared_ptr<devices::Device> host_;
  std::unique_ptr<devices::Queue> host_queue_;
  devices::BlockingCopier copier_;
  operators::DeviceContext context_;
  std::optional<Studio> studio_;
  Size size_;
};

}  // namespace pulvinar::api
