#pragma once

#include "core/image_view.h"
#include "models/regions/grid.h"

namespace pulvinar::models {

/// All that regions and drawing need of one map, in a few kilobytes.
struct MapSummary {
  Grid smooth;      ///< The map without its speckle. The size depends on the map's size alone.
  float level = 0;  ///< The greatest value of `smooth`.
  float noise = 0;  ///< The typical value of the background, as far as it is grainy.
  Point peak;       ///< Where `smooth` is greatest, in picture pixels; the centre if it is all 0.
  float visibility = 1;  ///< Of the picture, for the caller to fill in.
};

/// A plane on the grid of a summary, without its speckle.
Grid smoothed(ImageView<const float> plane);

/// Reads a map on the host. It keeps no state, so frames may come in any order, on any thread.
MapSummary summarize_map(ImageView<const float> map, Size picture);

/// The same from the two grids that the kernel `smooth_planes` has made of it.
MapSummary summarize_grids(Planes<const float> grids, Size picture);

}  // namespace pulvinar::models
