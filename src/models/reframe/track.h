#pragma once

#include <vector>

#include "models/reframe/move_planner.h"
#include "models/regions/grid.h"

namespace pulvinar::models {

/// The line along which a crop can slide: sideways, or else up and down.
class Track {
 public:
  Track(Size picture, Size crop);

  [[nodiscard]] int middle_stop() const { return static_cast<int>(offsets_.size()) / 2; }

  /// Pixels from the picture's edge. It is even, so a crop at rest needs no resampling.
  [[nodiscard]] int offset_of(int stop) const { return offsets_[stop]; }

  [[nodiscard]] int stop_near(double offset) const;

  /// In stops. A shorter one would show much the same, and look like a fault.
  [[nodiscard]] int shortest_jump() const;

  [[nodiscard]] Point corner_at(double offset) const;

  /// `map` is not negative, and may be in any units.
  [[nodiscard]] Gains gains(const Grid& map) const;

 private:
  bool sideways_;
  int picture_length_;
  int crop_length_;
  std::vector<int> offsets_;
};

}  // namespace pulvinar::models
