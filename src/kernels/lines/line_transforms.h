#pragma once

#include <cstdint>

#include "kernels/workspace.h"

namespace pulvinar::kernels {
namespace lines {

/// An edge pixel's direction is 1 more than its gradient's, in steps of 1.5 degrees. So many make
/// half a turn, after which a gradient is that of the same line.
inline constexpr int kDirections = 120;
inline constexpr int kNoEdge = 0;

/// An edge pixel counts only for lines whose normal is within so many steps of its gradient.
inline constexpr int kDirectionSlack = 8;

/// The cosine and the sine of a line's normal, in fixed point so that all back ends vote alike.
struct Normal {
  static constexpr int kBits = 15;

  int x = 0;
  int y = 0;
};

/// Hough's plane has a column for each whole distance from the middle pixel, and a row for each
/// angle. It goes on a row beyond either end of the half turn, so that a peak there has neighbours.
struct HoughPlane {
  int middle_x = 0;
  int middle_y = 0;
  int reach = 0;  ///< No pixel is as far from the middle.
  int rows_a_step = 1;

  [[nodiscard]] constexpr int half_turn() const { return kDirections * rows_a_step; }
  [[nodiscard]] constexpr Size size() const { return {2 * reach + 1, half_turn() + 2}; }

  [[nodiscard]] constexpr float radians_of(float row) const {
    return (row - 1) * 3.14159265F / half_turn();
  }

  [[nodiscard]] constexpr int column_of(int x, int y, Normal normal) const {
    const int distance = (x - middle_x) * normal.x + (y - middle_y) * normal.y;
    return reach + ((distance + (1 << (Normal::kBits - 1))) >> Normal::kBits);
  }
};

/// The Radon transform of `rows` rows of a plane, along the lines that cross each row once. Row i
/// of the result is for one slope, and column j for the line through column j - `margin` of the
/// middle row. Samples are interpolated, and are 0 outside the plane.
struct Slants {
  int rows = 0;
  int rows_between = 0;  ///< From the first row of one result's part of the plane to the next's.
  int slopes = 1;
  float slope_step = 0;  ///< In columns a row. The middle slope is 0.
  int margin = 0;
  const float* weights = nullptr;  ///< One for each row.
  bool magnitudes = false;         ///< Whether the sums lose their sign.

  [[nodiscard]] constexpr float slope_of(float index) const {
    return (index - (slopes - 1) / 2.0F) * slope_step;
  }

  /// From a result's column to the plane's. It is a whole number of 256ths of a column.
  [[nodiscard]] constexpr int shift_of(int slope, int row) const {
    const float halves = static_cast<float>((2 * slope - (slopes - 1)) * (2 * row - (rows - 1)));
    return static_cast<int>(halves * (64 * slope_step)) - 256 * margin;
  }
};

}  // namespace lines

// `cast_votes` is Hough's transform of planes of directions. `normals` has one for each row.
namespace cpu {
void cast_votes(Workspace space, Planes<const std::uint8_t> directions, lines::HoughPlane plane,
                const lines::Normal* normals, Planes<float> votes);
void sum_slants(Workspace space, ImageView<const float> plane, lines::Slants slants,
                Planes<float> sums);
}  // namespace cpu
namespace cuda {
void cast_votes(Workspace space, Planes<const std::uint8_t> directions, lines::HoughPlane plane,
                const lines::Normal* normals, Planes<float> votes);
void sum_slants(Workspace space, ImageView<const float> plane, lines::Slants slants,
                Planes<float> sums);
}  // namespace cuda

}  // namespace pulvinar::kernels
