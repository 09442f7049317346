#pragma once

#include <array>
#include <cstdint>

#include "core/deep_picture.h"
#include "core/picture.h"

namespace pulvinar::media {

/// How a stored picture becomes the upright one: first the transposition, then the flips.
struct Orientation {
  bool transpose = false;
  bool flip_x = false;
  bool flip_y = false;

  [[nodiscard]] bool is_upright() const { return !transpose && !flip_x && !flip_y; }

  /// From the stored size to the upright one, or back.
  [[nodiscard]] Size turned(Size size) const {
    return transpose ? Size{size.height, size.width} : size;
  }
};

/// The nearest right angle to libav's display matrix, which may be null.
Orientation orientation_of(const std::int32_t* matrix);

/// The inverse of `orientation_of`.
std::array<std::int32_t, 9> display_matrix_of(Orientation orientation);

/// The pictures differ only in that `upright` has the turned size.
void turn_upright(const Picture& stored, Orientation orientation, const Picture& upright);
void turn_upright(const DeepPicture& stored, Orientation orientation, const DeepPicture& upright);

}  // namespace pulvinar::media
