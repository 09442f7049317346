#include "models/reframe/move_planner.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/regions/grid.h"

namespace pulvinar::models {
namespace {

// Costs are in seconds of full attention. Lengths are in picture widths or heights.
constexpr float kStartCost = 0.06F;
constexpr float kJumpAtCutCost = 0.03F;
constexpr float kJumpCost = 0.25F;
constexpr float kTravelCost = 0.4F;
constexpr float kSpeedChangeCost = 0.25F;  // For each picture a second.
constexpr float kTopSpeed = 0.6F;

constexpr auto kTick = static_cast<float>(kTickSeconds);
constexpr int kTopSteps = static_cast<int>(kTopSpeed * kTick * kStopsPerPicture);
constexpr int kSpeeds = 2 * kTopSteps + 1;
constexpr float kStepCost = kTravelCost / kStopsPerPicture;
constexpr float kStepChangeCost = kSpeedChangeCost / kStopsPerPicture / kTick;

/// The value of the best remaining plan from each pose: the table of the dynamic programme.
class ValueToGo {
 public:
  explicit ValueToGo(int stops) : table_({kSpeeds, stops}) {}

  [[nodiscard]] int stops() const { return table_.size.height; }
  float& at(Pose pose) { return table_.view()(pose.speed + kTopSteps, pose.stop); }
  [[nodiscard]] float at(Pose pose) const {
    return table_.view()(pose.speed + kTopSteps, pose.stop);
  }

 private:
  Grid table_;
};

float speed_change_cost(int from, int to) {
  return kStepChangeCost * static_cast<float>(std::abs(to - from)) +
         (from == 0 && to != 0 ? kStartCost : 0);
}

float value_of_arrival(Pose pose, const Gains& gains, const ValueToGo& later) {
  if (pose.stop < 0 || pose.stop >= later.stops()) return -std::numeric_limits<float>::infinity();
  return kTick * gains[pose.stop] - kStepCost * static_cast<float>(std::abs(pose.speed)) +
         later.at(pose);
}

struct Step {
  Pose pose;
  float value = -std::numeric_limits<float>::infinity();
};

Step best_jump(int from, int shortest, const Gains& gains, const ValueToGo& later) {
  Step best;
  for (int stop = 0; stop < later.stops(); ++stop) {
    if (std::abs(stop - from) < shortest) continue;
    const float value = value_of_arrival({stop, 0}, gains, later) - kJumpCost;
    if (value > best.value) best = {{stop, 0, true}, value};
  }
  return best;
}

/// A change of speed has a linear cost, so one pass each way finds the best one for every speed.
ValueToGo values_before(const Gains& gains, const ValueToGo& later, int shortest_jump) {
  ValueToGo value(later.stops());
  for (int stop = 0; stop < value.stops(); ++stop) {
    for (int speed = -kTopSteps; speed <= kTopSteps; ++speed) {
      value.at({stop, speed}) = value_of_arrival({stop + speed, speed}, gains, later);
    }
    const float holding = value.at({stop, 0});
    for (const int way : {1, -1}) {
      for (int speed = way - way * kTopSteps; std::abs(speed) <= kTopSteps; speed += way) {
        float& best = value.at({stop, speed});
        best = std::max(best, value.at({stop, speed - way}) - kStepChangeCost);
      }
    }
    value.at({stop, 0}) = std::max({holding, value.at({stop, 0}) - kStartCost,
                                    best_jump(stop, shortest_jump, gains, later).value});
  }
  return value;
}

ValueToGo values_after_first(std::span<const Gains> ticks, int shortest_jump) {
  ValueToGo value(static_cast<int>(ticks.front().size()));
  for (std::size_t tick = ticks.size() - 1; tick > 0; --tick) {
    value = values_before(ticks[tick], value, shortest_jump);
  }
  return value;
}

}  // namespace

Pose opening_pose(int last_stop, std::span<const Gains> ticks, int shortest_jump) {
  const ValueToGo later = values_after_first(ticks, shortest_jump);
  Pose best{last_stop, 0};
  float most = value_of_arrival(best, ticks.front(), later) + kJumpAtCutCost;
  for (int stop = 0; stop < later.stops(); ++stop) {
    const float value = value_of_arrival({stop, 0}, ticks.front(), later);
    if (value <= most) continue;
    best = {stop, 0};
    most = value;
  }
  return best;
}

Pose next_pose(Pose now, std::span<const Gains> ticks, int shortest_jump, bool may_jump) {
  const ValueToGo later = values_after_first(ticks, shortest_jump);
  Step best{{now.stop, 0}};
  if (may_jump && now.speed == 0) best = best_jump(now.stop, shortest_jump, ticks.front(), later);
  for (int speed = -kTopSteps; speed <= kTopSteps; ++speed) {
    const Pose pose{now.stop + speed, speed};
    const float value =
        value_of_arrival(pose, ticks.front(), later) - speed_change_cost(now.speed, speed);
    if (value > best.value) best = {pose, value};
  }
  return best.pose;
}

}  // namespace pulvinar::models
