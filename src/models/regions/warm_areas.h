#pragma once

#include <vector>

#include "models/regions/grid.h"

namespace pulvinar::models {

/// In cells of a grid, from its top left corner.
struct CellBox {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;
};

struct WarmArea {
  CellBox box;  ///< To where the heat crosses the threshold, between the cells' centres.
  float peak = 0;
};

/// The 4-connected components of the cells above `threshold`, the highest peak first.
std::vector<WarmArea> find_warm_areas(const Grid& heat, float threshold);

}  // namespace pulvinar::models
