#pragma once

#include <memory>
#include <optional>
#include <span>

#include "stream/jobs/presets.h"

namespace pulvinar::api {

/// The engine of all the Processors that have the same devices. Thread safe.
class SharedEngine {
 public:
  /// One that is in use already, or else a new one.
  static std::shared_ptr<SharedEngine> open(const std::vector<devices::DeviceId>& ids);

  explicit SharedEngine(std::span<const std::shared_ptr<devices::Device>> devices)
      : engine(devices, {monitor}) {}

  /// The working devices that can analyse pixels that are on `device`, or on the host. Throws
  /// UsageError if that device is not in use, and DeviceError if they have all failed.
  [[nodiscard]] stream::DeviceList devices_for(std::optional<devices::DeviceId> device);

  stream::Monitor monitor;
  stream::Engine engine;
  stream::Presets presets{engine};
};

}  // namespace pulvinar::api
