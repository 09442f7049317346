#pragma once

#include <optional>

#include "kernels/motion/camera.h"
#include "models/detection/box.h"
#include "models/regions/grid.h"

namespace pulvinar::models {

/// How a frame has moved since the one before: the camera, and all else against that. Results are
/// in the picture's pixels.
class FrameMotion {
 public:
  /// None at all.
  FrameMotion() = default;

  /// `flow` is as from DynamicPathway, on the host, for frames of the size `analysis`.
  FrameMotion(Planes<const float> flow, Size analysis, Size picture);

  /// Where the camera's motion takes a box.
  [[nodiscard]] Box with_camera(const Box& box) const;

  /// How far the middle of `box` has moved by itself.
  [[nodiscard]] Point own_shift(const Box& box) const;

  /// From 0 to 1. The flow's filters are wide, so a small thing's motion is lost in its
  /// surroundings'.
  [[nodiscard]] float trust(const Box& box) const;

  /// From 0 to 1: how clearly something moves by itself at this point.
  [[nodiscard]] float activity(Point point) const;

 private:
  [[nodiscard]] Point camera_shift(Point point) const;
  [[nodiscard]] std::pair<int, int> cell_of(Point point) const;

  Point scale_{1, 1};  ///< The picture's pixels for each of the analysis.
  std::optional<kernels::camera::Motion> camera_;  ///< None while it is at rest.
  Grid right_;
  Grid down_;
};

}  // namespace pulvinar::models
