#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/workspace.h"

/// Hirschmüller's semi-global matching, along the four paths of the rows and the columns. It is all
/// in small integers, so the back ends give the same bits.
namespace pulvinar::kernels {
namespace stereo {

inline constexpr int kMostDisparity = 255;

/// A pixel's grey in the top byte. Below it, a bit for each of 24 neighbours that is darker.
using Signature = std::uint32_t;

constexpr int grey_of(Signature signature) {
  return static_cast<int>(signature >> 24U);
}

inline constexpr int kMostGreyCost = 20;
inline constexpr int kOutsideCost = 14;  ///< Where the right view does not reach.
inline constexpr int kStepPenalty = 12;

/// For disparities beyond the range, which only fill a vector. No path ever goes through one.
inline constexpr int kNeverCost = 127;

constexpr int matching_cost(int differing_bits, int grey_difference) {
  return differing_bits + (grey_difference < kMostGreyCost ? grey_difference : +kMostGreyCost);
}

/// Depth mostly jumps where the grey does. Four of these fit in a byte.
constexpr int jump_penalty(int grey, int grey_before) {
  const int contrast = grey > grey_before ? grey - grey_before : grey_before - grey;
  return std::max(+kStepPenalty, 63 - 2 * contrast);
}

/// `extra` is the sum over the paths of what each adds to the pixel's own cost.
constexpr int total_cost(int cost, int extra) {
  return std::min(2 * cost + extra, 255);
}

/// The least key is the best disparity's.
using Key = std::uint16_t;

constexpr Key key_of(int total, int disparity) {
  return static_cast<Key>(total << 8 | disparity);
}

/// The bottom of a V through the best total and its neighbours.
constexpr float refined(Key best, int most, int before, int after) {
  const int disparity = best & 255;
  const int depth = std::max(before, after) - (best >> 8);
  if (disparity == 0 || disparity == most || depth == 0) return static_cast<float>(disparity);
  return disparity + static_cast<float>(before - after) / static_cast<float>(2 * depth);
}

struct Views {
  Planes<const Signature> left;
  Planes<const Signature> right;
  int most = 0;  ///< The greatest disparity.
};

}  // namespace stereo

// Finds the best disparity of each pixel of the left views.
namespace cpu {
void follow_paths(Workspace space, stereo::Views views, Planes<stereo::Key> keys,
                  Planes<float> disparities);
}
namespace cuda {
void follow_paths(Workspace space, stereo::Views views, Planes<stereo::Key> keys,
                  Planes<float> disparities);
}

}  // namespace pulvinar::kernels
