#pragma once

#include <span>
#include <vector>

#include "models/reframe/cues.h"
#include "models/reframe/move_planner.h"

namespace pulvinar::models {

/// The line along which a crop can slide: sideways, or else up and down.
class CropAxis {
 public:
  explicit CropAxis(const CropGeometry& geometry);

  [[nodiscard]] int middle_stop() const { return static_cast<int>(offsets_.size()) / 2; }

  /// In shares of the picture.
  [[nodiscard]] Point centre_of(int stop) const;

  [[nodiscard]] int stop_near(Point corner) const;

  /// In stops. A shorter one would show much the same, and look like a fault.
  [[nodiscard]] int shortest_jump() const;

  /// `objects` are to be kept in view, and together count for more than all attention.
  [[nodiscard]] Gains gains(const Cues& cues, std::span<const Rect> objects) const;

 private:
  [[nodiscard]] double object_gain(const Rect& box, int offset) const;

  CropGeometry geometry_;
  bool sideways_;
  int picture_length_;
  int crop_length_;
  std::vector<int> offsets_;  ///< Of each stop, in pixels from the picture's edge.
};

}  // namespace pulvinar::models
