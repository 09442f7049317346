#pragma once

#include <cmath>

#include "kernels/portable.h"

namespace pulvinar::kernels {

inline constexpr float kRadiansPerTurn = 6.2831853F;

/// The direction of (x, y) as a share of a turn, from 0 to 1, within 0.1 degree. Unlike atan2, it
/// is vectorised.
PULVINAR_PORTABLE inline float turns_of(float x, float y) {
  const float across = std::fabs(x);
  const float down = std::fabs(y);
  const bool steep = down > across;
  const float slope = (steep ? across : down) / ((steep ? down : across) + 1e-20F);
  const float octant = slope * (0.125F + (1 - slope) * (0.03895F + 0.01055F * slope));
  const float quadrant = steep ? 0.25F - octant : octant;
  const float half = x < 0 ? 0.5F - quadrant : quadrant;
  return y < 0 ? 1 - half : half;
}

}  // namespace pulvinar::kernels
