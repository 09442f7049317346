#pragma once

#include <algorithm>

namespace pulvinar::models {

/// From 0 for a picture that holds only even light and noise, to 1 for one with anything in it.
/// The models scale each map by itself, so a map alone cannot tell. `contrast` is from the kernel
/// `measure_contrast`.
constexpr float visibility(float contrast) {
  // Noise of 10 levels a pixel at the default size stays under the first, and a speck of 4 x 4
  // pixels and 100 levels passes the second.
  constexpr float kNothingBelow = 2.5F;
  constexpr float kPlainFrom = 4.5F;
  return std::clamp((contrast - kNothingBelow) / (kPlainFrom - kNothingBelow), 0.0F, 1.0F);
}

}  // namespace pulvinar::models
