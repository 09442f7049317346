#pragma once

#include <algorithm>
#include <cmath>

#include "core/geometry.h"

namespace pulvinar::models {

/// In pixels, whose first spans 0 to 1.
struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  static constexpr Box of(Rect area) {
    return {static_cast<float>(area.x), static_cast<float>(area.y),
            static_cast<float>(area.x) + area.width, static_cast<float>(area.y) + area.height};
  }
  static constexpr Box around(Point centre, float width, float height) {
    return {centre.x - width / 2, centre.y - height / 2, centre.x + width / 2,
            centre.y + height / 2};
  }

  [[nodiscard]] constexpr float width() const { return std::max(right - left, 0.0F); }
  [[nodiscard]] constexpr float height() const { return std::max(bottom - top, 0.0F); }
  [[nodiscard]] constexpr float area() const { return width() * height(); }
  [[nodiscard]] constexpr Point centre() const { return {(left + right) / 2, (top + bottom) / 2}; }

  /// That of a square of its area.
  [[nodiscard]] float side() const { return std::sqrt(area()); }

  [[nodiscard]] constexpr Box moved(Point by) const {
    return {left + by.x, top + by.y, right + by.x, bottom + by.y};
  }
  [[nodiscard]] constexpr Box clipped(const Box& to) const {
    return {std::max(left, to.left), std::max(top, to.top), std::min(right, to.right),
            std::min(bottom, to.bottom)};
  }

  /// The nearest pixels of `picture`; at least one.
  [[nodiscard]] Rect pixels_in(Size picture) const {
    const auto rounded = [](float position, int least, int most) {
      return static_cast<int>(std::lround(std::clamp<float>(position, least, most)));
    };
    const int x = rounded(left, 0, picture.width - 1);
    const int y = rounded(top, 0, picture.height - 1);
    return {x, y, rounded(right, x + 1, picture.width) - x,
            rounded(bottom, y + 1, picture.height) - y};
  }

  /// The share of this that lies in `whole`.
  [[nodiscard]] constexpr float share_within(const Box& whole) const {
    return area() > 0 ? clipped(whole).area() / area() : 0;
  }
};

constexpr float intersection_over_union(const Box& a, const Box& b) {
  const float shared = a.clipped(b).area();
  return shared > 0 ? shared / (a.area() + b.area() - shared) : 0;
}

}  // namespace pulvinar::models
