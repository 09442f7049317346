#pragma once

#include <algorithm>
#include <cmath>

namespace pulvinar::models {

/// The weight, 0 to 1, of new input in an exponential moving average with `time_constant`, after
/// `seconds`. Using time instead of frames makes it independent of the frame rate.
inline float catch_up(double seconds, double time_constant) {
  return static_cast<float>(1 - std::exp(-std::max(seconds, 0.0) / time_constant));
}

}  // namespace pulvinar::models
