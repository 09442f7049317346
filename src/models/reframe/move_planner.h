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

struct Pose {
  int stop = 0;
  int speed = 0;  ///< Stops moved since the previous tick, unless it has jumped.
  bool has_jumped = false;
};

/// The pose for the first of `ticks`, at the start of a shot. It stays at `last_stop` unless
/// another is clearly better, so a flash that is mistaken for a cut does not move the crop.
Pose opening_pose(int last_stop, std::span<const Gains> ticks, int shortest_jump);

/// The first step from `now` of the best plan for `ticks`. A crop at rest can jump, by
/// `shortest_jump` stops or more; in this step only if it `may_jump`.
Pose next_pose(Pose now, std::span<const Gains> ticks, int shortest_jump, bool may_jump);

}  // namespace pulvinar::models
