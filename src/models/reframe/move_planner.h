#pragma once

#include <span>
#include <vector>

/// Plans the crop's moves by dynamic programming. Time is divided into ticks, and the crop's range
/// into evenly spaced positions, called stops. A plan's value is the attention kept inside the
/// crop, minus costs for starting, travelling and changing speed, so the best plan consists of
/// holds and constant-speed pans.
namespace pulvinar::models {

inline constexpr double kTickSeconds = 1. / 3;
inline constexpr int kStopsPerPicture = 128;

/// For each stop, the fraction of attention that the crop keeps there during one tick.
using Gains = std::vector<float>;

struct Pose {
  int stop = 0;
  int speed = 0;  ///< Stops moved since the previous tick.
};

/// The pose for the first of `ticks`, at the start of a shot. It stays at `last_stop` unless
/// another is clearly better, so a flash that is mistaken for a cut does not move the crop.
Pose opening_pose(int last_stop, std::span<const Gains> ticks);

/// The first step from `now` of the best plan for `ticks`.
Pose next_pose(Pose now, std::span<const Gains> ticks);

}  // namespace pulvinar::models
