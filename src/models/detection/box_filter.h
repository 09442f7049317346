#pragma once

#include "models/detection/box.h"

namespace pulvinar::models {

/// A Kalman filter of a box: its centre moves at a steady velocity, and its size wanders. Time is
/// in seconds, and deviations are in sides of the box, so it suits any rate and any size.
class BoxFilter {
 public:
  BoxFilter(const Box& box, float deviation);

  [[nodiscard]] Box box() const { return Box::around(centre_, width_, height_); }

  /// Pixels a second, without the camera's.
  [[nodiscard]] Point velocity() const { return velocity_; }

  /// Of its centre along each axis.
  [[nodiscard]] float deviation() const { return std::sqrt(position_variance_); }

  /// Puts it elsewhere without learning from that, as when the camera moves.
  void move_to(const Box& box);

  void predict(float seconds);
  void observe_box(const Box& box, float deviation);
  void observe_velocity(Point velocity, float deviation);

  /// Says that it is at rest, so that it may not be looked at for a while.
  void halt() { velocity_ = {}; }

 private:
  Point centre_;
  Point velocity_;
  float width_;
  float height_;

  // The two axes share these.
  float position_variance_;
  float covariance_ = 0;
  float velocity_variance_;
  float size_variance_;
};

}  // namespace pulvinar::models
