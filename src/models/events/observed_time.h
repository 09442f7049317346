#pragma once

#include <algorithm>
#include <optional>

namespace pulvinar::models {

/// A stream's time without its outages. Nothing was seen in one, so nothing has lasted or been
/// absent for longer because of it.
class ObservedTime {
 public:
  /// For each frame in turn. A step far longer than the one before counts as that one.
  double at(double time) {
    constexpr double kShortestOutage = 0.5;
    constexpr double kMostGrowth = 4;
    const double step = time - latest_.value_or(time);
    if (step_ > 0 && step > std::max(kShortestOutage, kMostGrowth * step_))
      left_out_ += step - step_;
    latest_ = time;
    step_ = step;
    return time - left_out_;
  }

 private:
  std::optional<double> latest_;
  double step_ = 0;
  double left_out_ = 0;
};

}  // namespace pulvinar::models
