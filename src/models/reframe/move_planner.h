#pragma once

#include <span>
#include <vector>

/// Plans the crop's moves by dynamic programming. Time is divided into ticks, and the crop's range
/// into evenly spaced positions, called stops. A plan's value is the attention kept inside the
/// crop, minus costs for starting, travelling, changing speed and jumping, so the best plan
/// consists of holds, constant-speed pans and cuts.
namespace pulvinar::models {

inline constexpr double kTickSeconds = 1. / 3;
inline constexpr int kStopsPerPicture = 128;

/// For each stop, the fraction of attention that the crop keeps there during one tick.
using Gains = std::vector<float>;

/// A crop rests for this long after a jump, and for as long before one in its shot.
inline constexpr int kTicksAtRest = 3;

struct Pose {
  int stop = 0;
  int speed = 0;  ///< Stops moved since the previous tick, unless it has jumped.
  bool has_jumped = false;
};

/// A crop at rest can jump by `shortest` stops or more, in the ticks from `first` to `last`.
struct JumpRule {
  int shortest = 0;
  int first = 0;
  int last = 0;
  float cost_factor = 1;
};

/// The best pose for each of `ticks`, which follow `now`.
std::vector<Pose> plan_moves(Pose now, std::span<const Gains> ticks, const JumpRule& jumps);

/// The same for the start of a shot. It stays at `last_stop` unless another is clearly better, so a
/// flash that is mistaken for a cut does not move the crop.
std::vector<Pose> plan_opening(int last_stop, std::span<const Gains> ticks, const JumpRule& jumps);

}  // namespace pulvinar::models
