#include "models/reframe/crop_path.h"

#include <algorithm>
#include <cmath>

namespace pulvinar::models {
namespace {

/// Longer gaps between frames, as in a screen recording, count as this, so the crop does not jump.
constexpr double kLongestPauseSeconds = 1. / 8;

/// For how many ticks the latest gains are extrapolated.
constexpr int kExtrapolatedTicks = 3;

constexpr double kTicksBetweenJumps = 0.5 / kTickSeconds;
constexpr int kTicksBeforeOwnJump = 3;  // A cut that the video does not have is more noticeable.

/// A cubic B-spline: its acceleration is continuous, it never overshoots, and among equal waypoints
/// it is exactly still.
double between(const std::array<int, 4>& points, double t) {
  const double before = std::pow(1 - t, 3);
  const double after = 1 + 3 * t * (1 + t - t * t);
  const double last = std::pow(t, 3);
  const auto from_second = [&](int index) { return points.at(index) - points[1]; };
  return points[1] + (before * from_second(0) + after * from_second(2) + last * from_second(3)) / 6;
}

}  // namespace

CropPath::CropPath(Size picture, Size crop)
    : track_(picture, crop), last_stop_(track_.middle_stop()) {}

void CropPath::observe(const Grid& map, double time, bool cut) {
  if (cut || shots_.empty()) {
    shots_.emplace_back();
  } else {
    const double pause = std::clamp(time - last_time_, 0.0, kLongestPauseSeconds);
    shots_.back().last_frame += pause / kTickSeconds;
  }
  last_time_ = time;
  Shot& shot = shots_.back();
  shot.frames.push_back(shot.last_frame);
  shot.latest = track_.gains(map);
  add_gains(shot, shot.latest);
}

void CropPath::add_gains(Shot& shot, const Gains& gains) {
  const std::int64_t tick = std::llround(shot.last_frame) - shot.planned;
  if (tick < 0) return;
  if (tick >= std::ssize(shot.unplanned)) {
    shot.unplanned.resize(tick + 1, gains);
    shot.frames_in_last = 0;
  }
  const float weight = 1.0F / static_cast<float>(++shot.frames_in_last);
  Gains& mean = shot.unplanned.back();
  std::ranges::transform(mean, gains, mean.begin(),
                         [&](float old, float gain) { return std::lerp(old, gain, weight); });
}

Point CropPath::next_corner() {
  if (shots_.front().frames.empty()) shots_.pop_front();
  Shot& shot = shots_.front();
  const double ticks = shot.frames.front();
  shot.frames.pop_front();
  const auto tick = static_cast<std::int64_t>(ticks);
  const bool is_opening = shot.planned == 0;
  if (ticks_since_jump_ && !is_opening) *ticks_since_jump_ += ticks - last_ticks_;
  while (shot.planned < tick + 3) plan_tick(shot, ended_ || shots_.size() > 1);

  const double offset = offset_at(shot, ticks - static_cast<double>(tick));
  const int moved = std::abs(track_.stop_near(offset) - last_stop_);
  if (!ticks_since_jump_) {
    ticks_since_jump_ = kTicksBetweenJumps;
  } else if (moved >= (is_opening ? 1 : track_.shortest_jump())) {
    ticks_since_jump_ = 0;
  }
  last_stop_ = track_.stop_near(offset);
  last_ticks_ = ticks;
  return track_.corner_at(offset);
}

/// A jump comes half-way between two ticks, and the curve on each side ignores the other.
double CropPath::offset_at(const Shot& shot, double fraction) const {
  const std::array<Pose, 4>& poses = shot.waypoints;
  const int nearest = fraction < 0.5 ? 1 : 2;
  int first = nearest;
  int last = nearest;
  while (first > 0 && !poses.at(first).has_jumped) --first;
  while (last < 3 && !poses.at(last + 1).has_jumped) ++last;
  std::array<int, 4> offsets{};
  for (int i = 0; i < 4; ++i)
    offsets.at(i) = track_.offset_of(poses.at(std::clamp(i, first, last)).stop);
  return between(offsets, fraction);
}

/// A shot of a few frames, as in a transition, leaves the jump to the one after it.
bool CropPath::may_jump_at_start(const Shot& shot) const {
  const bool is_brief = shots_.size() > 1 && shot.last_frame < kTicksBetweenJumps;
  return !ticks_since_jump_ || (*ticks_since_jump_ >= kTicksBetweenJumps && !is_brief);
}

/// With time in hand, those of the last second, since one frame's would set off jumps.
Gains CropPath::expected_gains(const Shot& shot) {
  if (std::ssize(shot.unplanned) <= kExtrapolatedTicks) return shot.latest;
  Gains mean(shot.latest.size());
  for (const Gains& gains : std::span(shot.unplanned).last(kExtrapolatedTicks)) {
    for (std::size_t stop = 0; stop < mean.size(); ++stop)
      mean[stop] += gains[stop] / kExtrapolatedTicks;
  }
  return mean;
}

void CropPath::plan_tick(Shot& shot, bool ended) const {
  std::vector<Gains> ticks = shot.unplanned;
  ticks.insert(ticks.end(), kExtrapolatedTicks,
               ended ? Gains(shot.latest.size()) : expected_gains(shot));
  if (shot.planned == 0) {
    shot.waypoints.fill(may_jump_at_start(shot)
                            ? opening_pose(last_stop_, ticks, track_.shortest_jump())
                            : Pose{last_stop_, 0});
  } else {
    const bool may_jump = shot.planned - shot.settled_since >= kTicksBeforeOwnJump &&
                          (!ended || std::ssize(shot.unplanned) >= kTicksBeforeOwnJump);
    const Pose pose = next_pose(shot.waypoints.back(), ticks, track_.shortest_jump(), may_jump);
    if (pose.has_jumped) shot.settled_since = shot.planned;
    std::shift_left(shot.waypoints.begin(), shot.waypoints.end(), 1);
    shot.waypoints.back() = pose;
  }
  ++shot.planned;
  if (!shot.unplanned.empty()) shot.unplanned.erase(shot.unplanned.begin());
}

}  // namespace pulvinar::models
