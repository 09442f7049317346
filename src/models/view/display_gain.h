#pragma once

#include "models/regions/grid.h"
#include "models/regions/map_summary.h"
#include "models/view/view.h"

namespace pulvinar::models {

/// Turns one stream's maps of one pathway into heat: 0 to 1, steady from frame to frame, and cold
/// where there is only noise. Frames must come in order.
class DisplayGain {
 public:
  explicit DisplayGain(Pathway pathway) : pathway_(pathway) {}

  /// The heat of the next frame. `time` is the frame's, in seconds. A `cut` resets the smoothing.
  Grid update(const MapSummary& map, double time, bool cut);

 private:
  struct Range {
    float background;
    float full_scale;
  };

  /// The least that the map's noise allows for each.
  Range range_over_noise(const MapSummary& map, double seconds);

  /// Updates `shares_` and `peak_share_` from a map.
  void update_shares(const MapSummary& map, double seconds);

  Pathway pathway_;
  double time_ = 0;
  float recent_log_level_ = 0;
  float standout_ = 0;    ///< SecondaryPeaks::standout, smoothed over time.
  Grid shares_;           ///< Of full scale, smoothed over time.
  float peak_share_ = 0;  ///< The greatest share of each frame, smoothed likewise.
};

}  // namespace pulvinar::models
