#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "core/geometry.h"
#include "stream/engine/device_pool.h"

namespace pulvinar::stream {

/// The work that a stream brings each second, in analysed pixels or what costs as much.
double stream_demand(Size picture, Size analysis, double frames_per_second);

/// Gives each stream the device that it leaves least loaded: the load is the demand of a device's
/// streams over its speed. Thread safe.
class Balancer {
 public:
  /// A stream's part of a device's load, for as long as it lives.
  class Share {
   public:
    /// Until its input is open, a stream counts as 1080p at 30 frames a second.
    Share(Balancer& balancer, DeviceList candidates);
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

    [[nodiscard]] const LogicalDevice& device() const { return *device_; }

    /// States the real demand. Returns whether that moved the share, which it does if it `may_move`
    /// and the gain is clear.
    bool settle(double demand, bool may_move);

   private:
    Balancer& balancer_;
    DeviceList candidates_;
    const LogicalDevice* device_ = nullptr;
    double demand_;
  };

  /// Only ratios matter. Devices are equally fast until told otherwise.
  void set_speed(const LogicalDevice& device, double speed);

 private:
  struct Load {
    double demand = 0;
    double speed = 1;
  };

  double load_with(const LogicalDevice* device, double demand);
  const LogicalDevice* best_for(const DeviceList& candidates, double demand);

  std::mutex mutex_;
  std::map<const LogicalDevice*, Load> loads_;
};

}  // namespace pulvinar::stream
