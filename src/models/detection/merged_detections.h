#pragma once

#include <span>
#include <vector>

#include "models/detection/detection.h"

namespace pulvinar::models {

/// One thing in one frame, from the look that showed it best.
struct MergedDetection : Detection {
  /// The look's window. Where that ends with the picture, this is open.
  Box bounds;
  float scale = 1;
  bool is_cut = false;  ///< The box reaches a side of `bounds`, so the thing may go on beyond it.

  /// The box, with each side that is cut taken from `expected` if that lies further out.
  [[nodiscard]] Box completed(const Box& expected) const;
};

/// A look's window, without the sides at which the picture ends.
Box open_bounds(Rect window, Size picture);

/// Makes one list of several looks at a frame. A thing that some of them cut is in it once.
std::vector<MergedDetection> merge_looks(std::span<const Look> looks, Size picture);

}  // namespace pulvinar::models
