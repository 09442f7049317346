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
constexpr float kJumpCost = 0.2F;
constexpr float kTravelCost = 0.85F;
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

struct Step {
  Pose pose;
  float value = -std::numeric_limits<float>::infinity();
};

class MoveSolver {
 public:
  MoveSolver(std::span<const Gains> ticks, const JumpRule& jumps)
      : ticks_(ticks),
        jumps_(jumps),
        stops_(static_cast<int>(ticks.front().size())),
        values_(ticks.size() + 1, ValueToGo(stops_)) {
    for (int tick = static_cast<int>(ticks.size()) - 1; tick > 0; --tick) fill_values(tick);
  }

  /// Of `pose` in `tick`, and of the best plan after it.
  [[nodiscard]] float value_of(Pose pose, int tick) const {
    if (pose.stop < 0 || pose.stop >= stops_) return -std::numeric_limits<float>::infinity();
    return kTick * ticks_[tick][pose.stop] - kStepCost * static_cast<float>(std::abs(pose.speed)) +
           values_[tick + 1].at(pose);
  }

  /// Completes `plan`, whose next pose follows `now`.
  [[nodiscard]] std::vector<Pose> follow(Pose now, std::vector<Pose> plan) const {
    while (plan.size() < ticks_.size()) {
      const auto tick = static_cast<int>(plan.size());
      Step best = now.speed == 0 ? best_jump(now.stop, landings(tick)) : Step{};
      for (int speed = -kTopSteps; speed <= kTopSteps; ++speed) {
        const Pose pose{now.stop + speed, speed};
        const float value = value_of(pose, tick) - speed_change_cost(now.speed, speed);
        if (value > best.value) best = {pose, value};
      }
      now = plan.emplace_back(best.pose);
      if (now.has_jumped) plan.insert(plan.end(), kTicksAtRest - 1, Pose{now.stop, 0});
    }
    return plan;
  }

 private:
  /// The value of a jump to each stop, with the rest after it. None if `tick` allows no jump.
  [[nodiscard]] std::vector<float> landings(int tick) const {
    if (tick < jumps_.first || tick > jumps_.last) return {};
    std::vector<float> values(stops_, -kJumpCost * jumps_.cost_factor);
    for (int stop = 0; stop < stops_; ++stop) {
      for (const Gains& gains : ticks_.subspan(tick, kTicksAtRest)) {
        values[stop] += kTick * gains[stop];
      }
      values[stop] += values_[tick + kTicksAtRest].at({stop, 0});
    }
    return values;
  }

  [[nodiscard]] Step best_jump(int from, const std::vector<float>& values) const {
    Step best;
    for (int stop = 0; stop < std::ssize(values); ++stop) {
      if (std::abs(stop - from) < jumps_.shortest || values[stop] <= best.value) continue;
      best = {{stop, 0, true}, values[stop]};
    }
    return best;
  }

  /// A change of speed has a linear cost, so one pass each way finds the best one for every speed.
  void fill_values(int tick) {
    ValueToGo& value = values_[tick];
    const std::vector<float> jump_values = landings(tick);
    for (int stop = 0; stop < stops_; ++stop) {
      for (int speed = -kTopSteps; speed <= kTopSteps; ++speed) {
        value.at({stop, speed}) = value_of({stop + speed, speed}, tick);
      }
      const float holding = value.at({stop, 0});
      for (const int way : {1, -1}) {
        for (int speed = way - way * kTopSteps; std::abs(speed) <= kTopSteps; speed += way) {
          float& best = value.at({stop, speed});
          best = std::max(best, value.at({stop, speed - way}) - kStepChangeCost);
        }
      }
      value.at({stop, 0}) =
          std::max({holding, value.at({stop, 0}) - kStartCost, best_jump(stop, jump_values).value});
    }
  }

  std::span<const Gains> ticks_;
  JumpRule jumps_;
  int stops_;
  std::vector<ValueToGo> values_;  ///< For the pose before each tick.
};

}  // namespace

std::vector<Pose> plan_moves(Pose now, std::span<const Gains> ticks, const JumpRule& jumps) {
  return MoveSolver(ticks, jumps).follow(now, {});
}

std::vector<Pose> plan_opening(int last_stop, std::span<const Gains> ticks, const JumpRule& jumps) {
  const MoveSolver solver(ticks, jumps);
  Step best{{last_stop, 0}, solver.value_of({last_stop, 0}, 0) + kJumpAtCutCost};
  for (int stop = 0; stop < std::ssize(ticks.front()); ++stop) {
    const float value = solver.value_of({stop, 0}, 0);
    if (value > best.value) best = {{stop, 0}, value};
  }
  return solver.follow(best.pose, {best.pose});
}

}  // namespace pulvinar::models
