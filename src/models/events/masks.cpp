#include "models/events/masks.h"

#include <algorithm>

namespace pulvinar::models {

Masks::Masks(std::span<const Shape> polygons, Size grid) {
  for (int y = 0; y < grid.height && !polygons.empty(); ++y) {
    for (int x = 0; x < grid.width; ++x) {
      const Point centre{(x + 0.5F) / grid.width, (y + 0.5F) / grid.height};
      const auto covers = [&](const Shape& polygon) { return contains(polygon, centre); };
      if (std::ranges::any_of(polygons, covers)) cells_.push_back(std::size_t(y) * grid.width + x);
    }
  }
}

void Masks::apply(Grid& grid) const {
  for (const std::size_t cell : cells_) grid.cells[cell] = 0;
}

}  // namespace pulvinar::models
