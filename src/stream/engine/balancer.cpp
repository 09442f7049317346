#include "stream/engine/balancer.h"

#include <algorithm>
#include <utility>

namespace pulvinar::stream {

double stream_demand(Size picture, Size analysis, double frames_per_second) {
  constexpr double kDecodedPixelsPerAnalysed = 12;  // Roughly, on either kind of device.
  return frames_per_second * (static_cast<double>(analysis.area()) +
                              static_cast<double>(picture.area()) / kDecodedPixelsPerAnalysed);
}

Balancer::Share::Share(Balancer& balancer, DeviceList candidates)
    : balancer_(balancer),
      candidates_(std::move(candidates)),
      demand_(stream_demand({1920, 1080}, {320, 180}, 30)) {
  const std::scoped_lock lock(balancer_.mutex_);
  device_ = balancer_.best_for(candidates_, demand_);
  balancer_.loads_[device_].demand += demand_;
}

Balancer::Share::~Share() {
  const std::scoped_lock lock(balancer_.mutex_);
  balancer_.loads_[device_].demand -= demand_;
}

bool Balancer::Share::settle(double demand, bool may_move) {
  constexpr double kClearGain = 0.9;
  const std::scoped_lock lock(balancer_.mutex_);
  balancer_.loads_[device_].demand -= std::exchange(demand_, demand);
  const LogicalDevice* best = balancer_.best_for(candidates_, demand);
  const bool moves = may_move && balancer_.load_with(best, demand) <
                                     kClearGain * balancer_.load_with(device_, demand);
  if (moves) device_ = best;
  balancer_.loads_[device_].demand += demand;
  return moves;
}

void Balancer::set_speed(const LogicalDevice& device, double speed) {
  const std::scoped_lock lock(mutex_);
  loads_[&device].speed = speed;
}

double Balancer::load_with(const LogicalDevice* device, double demand) {
  const Load& load = loads_[device];
  return (load.demand + demand) / load.speed;
}

const LogicalDevice* Balancer::best_for(const DeviceList& candidates, double demand) {
  return *std::ranges::min_element(
      candidates, {}, [&](const LogicalDevice* device) { return load_with(device, demand); });
}

}  // namespace pulvinar::stream
