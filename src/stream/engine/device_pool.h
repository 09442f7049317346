#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "devices/device.h"

namespace pulvinar::stream {

/// One entry of `--devices`, or the host.
struct LogicalDevice {
  std::shared_ptr<devices::Device> device;
  std::string label;  ///< Such as "cuda:0", or "cuda:0#2" for a second one on that hardware.
  bool is_host = false;

  [[nodiscard]] bool is_gpu() const { return !device->shares_host_memory(); }
};

using DeviceList = std::vector<const LogicalDevice*>;

/// An engine's devices, and which of them still work. Thread safe.
class DevicePool {
 public:
  explicit DevicePool(std::span<const std::shared_ptr<devices::Device>> devices);

  /// It holds what software has decoded, runs the light stages, and never fails.
  [[nodiscard]] const LogicalDevice& host() const { return host_; }

  /// These two are in the order in which they were given.
  [[nodiscard]] const DeviceList& all() const { return all_; }
  [[nodiscard]] DeviceList working() const;

  /// The same, but throws DeviceError if there is none.
  [[nodiscard]] DeviceList require_working() const;

  /// The host for null.
  [[nodiscard]] const LogicalDevice& find(const devices::Device* device) const;

  /// Such as "cuda:0, cuda:1 (NVIDIA A10), cpu (AMD EPYC 7R32)".
  [[nodiscard]] std::string describe() const;

  /// Tries each device with a small task, and retires those that fail it, with a warning.
  void retire_broken();

  /// Frees the memory that no work is using.
  void trim() const;

 private:
  LogicalDevice host_;
  std::vector<LogicalDevice> devices_;
  DeviceList all_;

  mutable std::mutex mutex_;
  DeviceList working_;
};

bool contains(const DeviceList& list, const LogicalDevice* device);

}  // namespace pulvinar::stream
