#pragma once

#include "models/regions/map_summary.h"

namespace pulvinar::models {

/// The peaks of a map other than its highest. Those of noise vary in height, whereas those of a
/// repeated pattern, such as a field of bars, are level, so that one outlier is clearly above them.
struct SecondaryPeaks {
  float top = 0;       ///< The greatest of them, but well under the map's level.
  float standout = 0;  ///< From 0, if the main peak could be chance or there are few peaks, to 1.
};

SecondaryPeaks find_secondary_peaks(const MapSummary& map);

}  // namespace pulvinar::models
