#pragma once

#include <array>

#include "core/geometry.h"

namespace pulvinar::kernels::projective {

/// A projective transform of the plane, row by row.
template <class T>
struct Matrix {
  struct Image {
    T x;
    T y;
    T depth;  ///< The point is in view if this is above 0.
  };

  std::array<T, 9> at{1, 0, 0, 0, 1, 0, 0, 0, 1};

  /// Scales, and then moves.
  static constexpr Matrix similarity(T scale, T right, T down) {
    return {{scale, 0, right, 0, scale, down, 0, 0, 1}};
  }

  [[nodiscard]] constexpr Image map(T x, T y) const {
    const T depth = at[6] * x + at[7] * y + at[8];
    const T gain = 1 / depth;
    return {(at[0] * x + at[1] * y + at[2]) * gain, (at[3] * x + at[4] * y + at[5]) * gain, depth};
  }

  /// The inverse, times the determinant.
  [[nodiscard]] constexpr Matrix adjugate() const {
    Matrix result;
    for (int i = 0; i < 9; ++i) {
      const auto entry = [&](int row, int column) {
        return at[(i % 3 + row) % 3 * 3 + (i / 3 + column) % 3];
      };
      result.at[i] = entry(1, 1) * entry(2, 2) - entry(1, 2) * entry(2, 1);
    }
    return result;
  }

  [[nodiscard]] constexpr Matrix inverse() const {
    const Matrix scaled = adjugate();
    return scaled.over<T>(at[0] * scaled.at[0] + at[1] * scaled.at[3] + at[2] * scaled.at[6]);
  }

  template <class Other>
  [[nodiscard]] constexpr Matrix<Other> over(T divisor) const {
    Matrix<Other> result;
    for (int i = 0; i < 9; ++i) result.at[i] = static_cast<Other>(at[i] / divisor);
    return result;
  }

  friend constexpr Matrix operator*(const Matrix& a, const Matrix& b) {
    Matrix product{{}};
    for (int i = 0; i < 9; ++i) {
      for (int k = 0; k < 3; ++k) product.at[i] += a.at[i / 3 * 3 + k] * b.at[3 * k + i % 3];
    }
    return product;
  }
};

/// Fits are made in coordinates about a picture's centre, in which its longer side is 2.
struct Framing {
  constexpr explicit Framing(Size size)
      : centre{size.width / 2.0F, size.height / 2.0F},
        radius(centre.x > centre.y ? centre.x : centre.y) {}

  [[nodiscard]] constexpr Point framed(Point point) const {
    return {(point.x - centre.x) / radius, (point.y - centre.y) / radius};
  }

  /// To the indices of pixels, in which the first one's centre is (0, 0).
  template <class T>
  [[nodiscard]] constexpr Matrix<T> to_indices() const {
    return Matrix<T>::similarity(radius, centre.x - 0.5F, centre.y - 0.5F);
  }

  Point centre;
  float radius;
};

}  // namespace pulvinar::kernels::projective
