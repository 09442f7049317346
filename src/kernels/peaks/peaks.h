#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kernels/workspace.h"

namespace pulvinar::kernels {

/// The top of a parabola through a local maximum, in a plane's indices. A height of 0 means none.
struct Peak {
  float x = 0;
  float y = 0;
  float height = 0;
};

struct PeakSearch {
  static constexpr int kMostPeaks = 5000;

  float least = 0;  ///< A peak is higher than this, which is not negative.
  int margin = 1;   ///< Pixels at each border that hold no peak; at least 1.
};

/// Of equal neighbours, the first is the peak. It has no branch, to be vectorised.
constexpr bool is_peak(const float* at, std::ptrdiff_t stride, float least) {
  const auto higher = [](float a, float b) { return a > b ? a : b; };
  const float before =
      higher(higher(at[-stride - 1], at[-stride]), higher(at[-stride + 1], at[-1]));
  const float after = higher(higher(at[1], at[stride - 1]), higher(at[stride], at[stride + 1]));
  return (static_cast<int>(*at > higher(before, least)) & static_cast<int>(*at >= after)) != 0;
}

/// Higher peaks have greater keys, and among equals the earlier ones.
constexpr std::uint64_t peak_key(float height, std::uint32_t pixel) {
  return std::uint64_t{std::bit_cast<std::uint32_t>(height)} << 32U | ~pixel;
}

constexpr Peak peak_of_key(ImageView<const float> plane, std::uint64_t key) {
  const auto pixel = static_cast<int>(~static_cast<std::uint32_t>(key));
  const int x = pixel % plane.size.width;
  const int y = pixel / plane.size.width;
  const auto at = [&](int i, int j) { return plane(x + i, y + j); };
  const float slope_x = (at(1, 0) - at(-1, 0)) / 2;
  const float slope_y = (at(0, 1) - at(0, -1)) / 2;
  // Neither bend is 0, as the neighbours before a peak are lower than it.
  const float bend_x = (at(0, 0) - at(1, 0)) + (at(0, 0) - at(-1, 0));
  const float bend_y = (at(0, 0) - at(0, 1)) + (at(0, 0) - at(0, -1));
  float right = slope_x / bend_x;
  float down = slope_y / bend_y;

  // On a slanted ridge the two offsets depend on each other.
  const float twist = (at(1, 1) + at(-1, -1) - at(1, -1) - at(-1, 1)) / 4;
  const float determinant = 1 - twist / bend_x * (twist / bend_y);
  if (determinant > 0.1F) {
    const float joint_right = (right + twist / bend_x * down) / determinant;
    down = std::clamp((down + twist / bend_y * right) / determinant, -1.0F, 1.0F);
    right = std::clamp(joint_right, -1.0F, 1.0F);
  }
  return {x + right, y + down, at(0, 0)};
}

// Fills row i of `peaks` with the highest of plane i, in falling order, and the rest with none.
namespace cpu {
void pick_peaks(Workspace space, Planes<const float> planes, PeakSearch search,
                ImageView<Peak> peaks);
}
namespace cuda {
void pick_peaks(Workspace space, Planes<const float> planes, PeakSearch search,
                ImageView<Peak> peaks);
}

}  // namespace pulvinar::kernels
