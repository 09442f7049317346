#pragma once

#include <cstdint>
#include <span>

#include "core/picture.h"
#include "kernels/workspace.h"

namespace pulvinar::kernels {
namespace canny {

/// Strengths are squared magnitudes of Sobel's gradient of the luma samples.
struct Limits {
  int weak = 0;        ///< An edge is stronger than this...
  int strong = 0;      ///< ...and is joined to a pixel that is stronger than this.
  bool smooth = true;  ///< The luma is first blurred by `binomial` each way, and rounded.
};

inline constexpr std::uint8_t kWeak = 1;  // Only until the hysteresis is done.
inline constexpr std::uint8_t kEdge = 255;

constexpr int binomial(int a, int b, int c, int d, int e) {
  return a + e + 4 * (b + d) + 6 * c;
}

constexpr int rounded_blur(int sum) {
  return (sum + 128) >> 8;
}

struct Gradient {
  int x;
  int y;

  [[nodiscard]] constexpr int strength() const { return x * x + y * y; }
};

/// `at(i, j)` is the sample that lies so far to the right and down.
template <class At>
constexpr Gradient sobel(const At& at) {
  const int falling = at(1, 1) - at(-1, -1);
  const int rising = at(1, -1) - at(-1, 1);
  return {falling + rising + 2 * (at(1, 0) - at(-1, 0)),
          falling - rising + 2 * (at(0, 1) - at(0, -1))};
}

/// Which neighbours lie along a gradient.
enum Axis : int { level, upright, falling, rising };

constexpr Axis axis_of(Gradient gradient) {
  constexpr int kUnit = 1 << 15;
  constexpr int kTangent = 13573;  // Of 22.5 degrees. That of 67.5 is greater by 2.
  const int across = gradient.x < 0 ? -gradient.x : gradient.x;
  const int down = (gradient.y < 0 ? -gradient.y : gradient.y) * kUnit;
  const Axis diagonal = (gradient.x ^ gradient.y) < 0 ? rising : falling;
  const Axis steep = down > across * (kTangent + 2 * kUnit) ? upright : diagonal;
  return down < across * kTangent ? level : steep;
}

/// Non-maximum suppression and thresholds: gives 0, kWeak or kEdge. `strength(i, j)` is as `at`
/// above, and 0 outside the picture. Of two equal neighbours in a row or a column, the first is the
/// maximum. It is branch-free, so that it vectorises.
template <class Strength>
constexpr std::uint8_t classify(const Strength& strength, int axis, const Limits& limits) {
  const auto greater = [](int a, int b) { return a > b ? a : b; };
  const int in_row = greater(strength(-1, 0), strength(1, 0) - 1);
  const int in_column = greater(strength(0, -1), strength(0, 1) - 1);
  const int on_falling = greater(strength(-1, -1), strength(1, 1));
  const int on_rising = greater(strength(1, -1), strength(-1, 1));
  const auto only_if = [](bool condition, int value) {
    return value & -static_cast<int>(condition);
  };
  const int rival = only_if(axis == level, in_row) | only_if(axis == upright, in_column) |
                    only_if(axis == falling, on_falling) | only_if(axis == rising, on_rising);
  const int own = strength(0, 0);
  const int kind = own > limits.strong ? kEdge : kWeak;
  return only_if(own > greater(rival, limits.weak), kind);
}

}  // namespace canny

// Canny's edges of pictures of one size, as kEdge on 0, and their number in each. Borders are
// repeated. The back ends give the same bits.
namespace cpu {
void trace_edges(Workspace space, std::span<const Picture> pictures, canny::Limits limits,
                 Planes<std::uint8_t> edges, int* counts);
}
namespace cuda {
void trace_edges(Workspace space, std::span<const Picture> pictures, canny::Limits limits,
                 Planes<std::uint8_t> edges, int* counts);
}

}  // namespace pulvinar::kernels
