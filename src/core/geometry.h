#pragma once

#include <compare>
#include <cstddef>

#include "pulvinar/geometry.h"

namespace pulvinar {

constexpr int ceil_div(int value, int divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr int round_up(int value, int multiple) {
  return ceil_div(value, multiple) * multiple;
}

/// Lets a Size be a map's key.
constexpr std::strong_ordering operator<=>(const Size& a, const Size& b) {
  return a.width != b.width ? a.width <=> b.width : a.height <=> b.height;
}

}  // namespace pulvinar
