#include "models/detection/box_filter.h"

namespace pulvinar::models {
namespace {

// As for somebody who walks: a person's side is about a metre.
constexpr float kFirstSpeed = 1.5F;
constexpr float kSpeedChange = 0.6F;  // In a second.
constexpr float kSizeChange = 0.15F;

constexpr float squared(float value) {
  return value * value;
}

}  // namespace

BoxFilter::BoxFilter(const Box& box, float deviation)
    : centre_(box.centre()),
      width_(box.width()),
      height_(box.height()),
      position_variance_(squared(deviation)),
      velocity_variance_(squared(kFirstSpeed)),
      size_variance_(squared(2 * deviation)) {}

void BoxFilter::move_to(const Box& box) {
  centre_ = box.centre();
  width_ = box.width();
  height_ = box.height();
}

void BoxFilter::predict(float seconds) {
  centre_ = {centre_.x + velocity_.x * seconds, centre_.y + velocity_.y * seconds};
  const float noise = squared(kSpeedChange) * seconds;
  position_variance_ += seconds * (2 * covariance_ + seconds * (velocity_variance_ + noise / 3));
  covariance_ += seconds * (velocity_variance_ + noise / 2);
  velocity_variance_ += noise;
  size_variance_ += squared(kSizeChange) * seconds;
}

void BoxFilter::observe_box(const Box& box, float deviation) {
  const float total = position_variance_ + squared(deviation);
  const float gain = position_variance_ / total;
  const float velocity_gain = covariance_ / total;
  const Point error{box.centre().x - centre_.x, box.centre().y - centre_.y};
  centre_ = {centre_.x + gain * error.x, centre_.y + gain * error.y};
  velocity_ = {velocity_.x + velocity_gain * error.x, velocity_.y + velocity_gain * error.y};
  velocity_variance_ -= velocity_gain * covariance_;
  position_variance_ *= 1 - gain;
  covariance_ *= 1 - gain;

  const float size_gain = size_variance_ / (size_variance_ + squared(2 * deviation));
  width_ = std::lerp(width_, box.width(), size_gain);
  height_ = std::lerp(height_, box.height(), size_gain);
  size_variance_ *= 1 - size_gain;
}

void BoxFilter::observe_velocity(Point velocity, float deviation) {
  const float total = velocity_variance_ + squared(deviation);
  const float gain = velocity_variance_ / total;
  const float position_gain = covariance_ / total;
  const Point error{velocity.x - velocity_.x, velocity.y - velocity_.y};
  centre_ = {centre_.x + position_gain * error.x, centre_.y + position_gain * error.y};
  velocity_ = {velocity_.x + gain * error.x, velocity_.y + gain * error.y};
  position_variance_ -= position_gain * covariance_;
  velocity_variance_ *= 1 - gain;
  covariance_ *= 1 - gain;
}

}  // namespace pulvinar::models
