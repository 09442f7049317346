#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "core/image_view.h"

namespace pulvinar::models {

/// A coarse map on the host. Its cells cover the whole picture evenly.
struct Grid {
  Size size;
  std::vector<float> cells;

  Grid() = default;
  explicit Grid(Size extent) : size(extent), cells(extent.area()) {}

  [[nodiscard]] ImageView<float> view() { return {cells.data(), size, size.width}; }
  [[nodiscard]] ImageView<const float> view() const { return {cells.data(), size, size.width}; }
};

/// It must have a cell. Several running maxima let the compiler use vectors.
inline float maximum(const Grid& grid) {
  std::array<float, 32> lanes{};
  lanes.fill(grid.cells.front());
  auto cell = grid.cells.begin();
  while (grid.cells.end() - cell >= std::ssize(lanes)) {
    for (float& lane : lanes) lane = std::max(lane, *cell++);
  }
  for (; cell != grid.cells.end(); ++cell) lanes[0] = std::max(lanes[0], *cell);
  return std::ranges::max(lanes);
}

}  // namespace pulvinar::models
