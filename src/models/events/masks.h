#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "models/events/shapes.h"
#include "models/regions/grid.h"

namespace pulvinar::models {

/// The cells of a grid in which nothing is reported: those whose centres lie in a polygon.
class Masks {
 public:
  Masks(std::span<const Shape> polygons, Size grid);

  [[nodiscard]] bool empty() const { return cells_.empty(); }

  /// Zeroes them.
  void apply(Grid& grid) const;

 private:
  std::vector<std::size_t> cells_;
};

}  // namespace pulvinar::models
