#include "models/reframe/crop_path.h"

#include <algorithm>
#include <cmath>

namespace pulvinar::models {
namespace {

/// Longer gaps between frames, as in a screen recording, count as this, so the crop does not jump.
constexpr double kLongestPauseSeconds = 1. / 8;

/// For how many ticks the latest frame's gains are extrapolated.
constexpr int kExtrapolatedTicks = 3;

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
  while (shot.planned < tick + 3) plan_tick(shot, ended_ || shots_.size() > 1);
  last_stop_ = shot.pose.stop;
  return track_.corner_at(between(shot.waypoints, ticks - static_cast<double>(tick)));
}

void CropPath::plan_tick(Shot& shot, bool ended) const {
  std::vector<Gains> ticks = shot.unplanned;
  ticks.insert(ticks.end(), kExtrapolatedTicks, ended ? Gains(shot.latest.size()) : shot.latest);
  const bool opening = shot.planned++ == 0;
  shot.pose = opening ? opening_pose(last_stop_, ticks) : next_pose(shot.pose, ticks);
  if (!shot.unplanned.empty()) shot.unplanned.erase(shot.unplanned.begin());

  const int offset = track_.offset_of(shot.pose.stop);
  if (opening) shot.waypoints.fill(offset);
  std::shift_left(shot.waypoints.begin(), shot.waypoints.end(), 1);
  shot.waypoints.back() = offset;
}

}  // namespace pulvinar::models
