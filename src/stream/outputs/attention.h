#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/regions/region_tracker.h"
#include "models/view/display_gain.h"
#include "stream/analysis/analysis.h"

namespace pulvinar::stream {

/// What one stream remembers for longer than the model does: its gains, and its regions' ids.
class Attention {
 public:
  Attention(const Needs& needs, Size picture);

  /// Frames must come in order. The latest may come again, and then changes nothing.
  void update(const Analysis& analysis, double time);

  /// One grid for each pathway that is shown.
  [[nodiscard]] const std::vector<models::Grid>& heat() const { return heat_; }

  /// That of the records' pathway; null if there is none.
  [[nodiscard]] const models::Grid* tracked_heat() const;

  [[nodiscard]] const std::vector<models::Region>& regions() const { return regions_; }

  /// For them to be given their labels.
  [[nodiscard]] std::span<models::Region> regions_to_label() { return regions_; }

 private:
  Pathway tracked_;
  std::vector<Pathway> shown_;
  std::vector<models::DisplayGain> gains_;
  models::RegionTracker tracker_;
  std::optional<double> time_;
  std::vector<models::Grid> heat_;
  std::vector<models::Region> regions_;
};

}  // namespace pulvinar::stream
