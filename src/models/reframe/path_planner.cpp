#include "models/reframe/path_planner.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <ranges>
#include <utility>

#include "models/reframe/layout_choice.h"

namespace pulvinar::models {
namespace {

/// Longer gaps between frames, as in a screen recording, count as this, so the crop does not jump.
constexpr double kLongestPauseSeconds = 1. / 8;

/// For how many ticks the latest gains are extrapolated.
constexpr int kExtrapolatedTicks = 3;

constexpr double kSecondsBetweenJumps = 0.5;

/// A jump that the video does not have is more noticeable.
constexpr double kSecondsAroundOwnJump = kTicksAtRest * kTickSeconds;

/// How far ahead titles and slides are looked for.
constexpr double kContentSeconds = 3;

constexpr double kForever = std::numeric_limits<double>::infinity();

static_assert(kEaseSeconds <= kTickSeconds, "a frame needs only the two ticks after it");

void add_to_mean(Gains& mean, const Gains& gains, int count) {
  std::ranges::transform(mean, gains, mean.begin(), [&](float old, float gain) {
    return old + (gain - old) / static_cast<float>(count);
  });
}

/// A moving crop is noticed in a calm picture, and expected in fast action, as in sport. So there
/// the gains count for more against its costs. `speed` is in analysis pixels a second.
float action_weight(double speed) {
  constexpr double kCalm = 20;
  constexpr double kFast = 100;
  constexpr double kWeightIfFast = 6;
  const double action = std::clamp((speed - kCalm) / (kFast - kCalm), 0.0, 1.0);
  return static_cast<float>(std::lerp(1.0, kWeightIfFast, action));
}

}  // namespace

PathPlanner::PathPlanner(const CropGeometry& geometry, std::optional<Layout> layout)
    : geometry_(geometry),
      axis_(geometry),
      layout_(layout),
      shown_stop_(axis_.middle_stop()),
      jump_time_(-kForever) {}

void PathPlanner::observe(Cues cues, std::span<const Rect> objects, double time, bool cut) {
  const double interval = std::clamp(time - observed_time_, 0.0, kLongestPauseSeconds);
  observed_clock_ += interval;
  observed_time_ = time;
  if (cues.content == Content::wide_graphics) resolve_unclear_frames();
  Gains gains = axis_.gains(cues, objects);
  const float weight = interval > 0 ? action_weight(cues.speed / interval) : 1;
  for (float& gain : gains) gain *= weight;
  frames_.push_back({time, observed_clock_, cut, std::move(cues), std::move(gains), weight});
}

/// Between graphics, or before the first, a few seconds that are mostly unclear are graphics too.
void PathPlanner::resolve_unclear_frames() {
  constexpr double kLongestSeconds = 5;
  const auto content_of = [](const Frame& frame) { return frame.cues.content; };
  const auto earlier =
      std::ranges::find(frames_.rbegin(), frames_.rend(), Content::wide_graphics, content_of);
  const std::ranges::subrange gap(earlier.base(), frames_.end());
  const bool follows_graphics =
      earlier != frames_.rend() || !shown_ || shown_->layout == Layout::fit;
  if (!follows_graphics || gap.empty() || gap.front().time < observed_time_ - kLongestSeconds ||
      std::ranges::count(gap, Content::unclear, content_of) <=
          std::ranges::count(gap, Content::footage, content_of)) {
    return;
  }
  for (Frame& frame : gap) frame.cues.content = Content::wide_graphics;
}

Framing PathPlanner::next() {
  const Frame& frame = frames_.front();
  const bool opens = !shown_ || frame.cut || layout_is_outdated();
  if (opens) open_shot();
  while (shots_.front().layout == Layout::crop &&
         clock_of(planned_ticks_) <= frame.clock + 2 * kTickSeconds) {
    plan_ahead(false);
  }
  const bool jumps = shots_.size() > 1 && shots_[1].start <= frame.clock;
  if (jumps) shots_.pop_front();
  if (opens || jumps) {
    shown_since_ = frame.time;
    dropped_keys_ = 0;
  }
  shown_clock_ = frame.clock;
  shown_time_ = frame.time;
  drop_past_keys();

  const Framing framing = framing_at(shots_.front(), frame.clock, geometry_);
  const bool is_crop = framing.layout == Layout::crop;
  const int stop = is_crop ? axis_.stop_near(framing.crop.corner) : shown_stop_;
  if (shown_ && (opens || jumps)) {
    const bool both_crop = is_crop && shown_->layout == Layout::crop;
    if (both_crop ? stop != shown_stop_ : framing != *shown_) jump_time_ = frame.time;
  }
  shown_ = framing;
  shown_stop_ = stop;
  frames_.pop_front();
  return framing;
}

PathExcerpt PathPlanner::excerpt() const {
  const PathShot& shot = shots_.front();
  PathExcerpt excerpt{{shown_since_, shot.layout, {}, shot.panes}, dropped_keys_};
  for (const Key& key : shot.keys) {
    excerpt.shot.keys.push_back({key.time - shown_clock_ + shown_time_, key.centre});
    if (key.time >= shown_clock_ + kEaseSeconds) break;
  }
  return excerpt;
}

PathPlanner::Remainder PathPlanner::remainder() const {
  const auto cut = std::find_if(frames_.begin() + 1, frames_.end(), std::mem_fn(&Frame::cut));
  return {static_cast<std::size_t>(cut - frames_.begin()), ended_ || cut != frames_.end()};
}

std::vector<const Cues*> PathPlanner::coming_cues(double seconds) const {
  std::vector<const Cues*> coming;
  for (const Frame& frame : frames_) {
    const double ahead = frame.time - frames_.front().time;
    // A stream may start with brief shots, which then share the next one's layout.
    if (ahead > seconds || (frame.cut && ahead >= kSecondsBetweenJumps)) break;
    coming.push_back(&frame.cues);
  }
  return coming;
}

double PathPlanner::clock_of(std::int64_t tick) const {
  return first_tick_ + static_cast<double>(tick) * kTickSeconds;
}

/// Titles and slides often come and go by a dissolve, which is no cut.
bool PathPlanner::layout_is_outdated() const {
  const Frame& frame = frames_.front();
  const bool is_whole = shots_.front().layout == Layout::fit;
  const Content content = frame.cues.content;
  if (layout_ || content == Content::neutral || (content == Content::wide_graphics) == is_whole ||
      frame.time < jump_time_ + kSecondsBetweenJumps) {
    return false;
  }
  const std::vector<const Cues*> coming = coming_cues(kContentSeconds);
  const double end = frames_[std::min(coming.size(), frames_.size() - 1)].time;
  return end >= frame.time + kSecondsAroundOwnJump &&
         needs_whole_picture(coming, is_whole) != is_whole;
}

PathShot PathPlanner::choose_layout() const {
  const bool is_whole = shown_ && shown_->layout == Layout::fit;
  if (layout_ ? layout_ == Layout::fit
              : needs_whole_picture(coming_cues(kContentSeconds), is_whole)) {
    return {.layout = Layout::fit};
  }
  if (layout_ == Layout::crop) return {};
  const auto split = find_split_screen(coming_cues(kForever), geometry_);
  if (!split || !(layout_ || split->is_needed)) return {};
  return {.layout = Layout::split, .panes = split->panes};
}

void PathPlanner::open_shot() {
  const double time = frames_.front().time;
  const Remainder rest = remainder();
  // A shot of a few frames, as in a transition, leaves the jump to the one after it.
  const bool is_brief =
      rest.frames < frames_.size() && frames_[rest.frames].time < time + kSecondsBetweenJumps;
  const bool may_jump = !shown_ || (time >= jump_time_ + kSecondsBetweenJumps && !is_brief);
  const PathShot shot =
      may_jump ? choose_layout() : PathShot{0, shots_.front().layout, {}, shots_.front().panes};
  shots_.assign(1, shot);
  first_tick_ = frames_.front().clock;
  planned_ticks_ = 0;
  earliest_jump_ = kTicksAtRest;
  last_pose_ = {shown_stop_, 0};
  if (shot.layout == Layout::crop) plan_ahead(may_jump);
}

/// The mean gains of each, and then those that are expected.
std::vector<Gains> PathPlanner::unplanned_ticks(const Remainder& rest) const {
  std::vector<Gains> ticks;
  int frames_in_last = 0;
  for (std::size_t index = 0; index < rest.frames; ++index) {
    const Frame& frame = frames_[index];
    const auto tick = std::llround((frame.clock - first_tick_) / kTickSeconds) - planned_ticks_;
    if (tick < 0) continue;
    if (tick >= std::ssize(ticks)) {
      ticks.resize(tick + 1, frame.gains);
      frames_in_last = 0;
    }
    add_to_mean(ticks.back(), frame.gains, ++frames_in_last);
  }
  Gains expected = frames_[rest.frames - 1].gains;
  if (rest.has_ended) {
    std::ranges::fill(expected, 0.0F);
  } else if (std::ssize(ticks) > kExtrapolatedTicks) {  // One frame's would set off jumps.
    for (int count = 0; const Gains& gains : std::span(ticks).last(kExtrapolatedTicks)) {
      add_to_mean(expected, gains, ++count);
    }
  }
  ticks.insert(ticks.end(), kExtrapolatedTicks, expected);
  return ticks;
}

/// Until the shot's end is in sight, only the first third of each plan is kept.
void PathPlanner::plan_ahead(bool may_jump_at_start) {
  const Remainder rest = remainder();
  const std::vector<Gains> ticks = unplanned_ticks(rest);
  const auto count = static_cast<int>(ticks.size());
  const int known = count - kExtrapolatedTicks;
  // Action makes pans cheaper, but not jumps.
  float weights = 0;
  for (std::size_t index = 0; index < rest.frames; ++index) weights += frames_[index].weight;
  const JumpRule jumps{axis_.shortest_jump(),
                       static_cast<int>(std::max<std::int64_t>(0, earliest_jump_ - planned_ticks_)),
                       rest.has_ended ? known - kTicksAtRest : count - kTicksAtRest,
                       weights / static_cast<float>(rest.frames)};
  std::vector<Pose> plan{last_pose_};
  if (planned_ticks_ > 0) {
    plan = plan_moves(last_pose_, ticks, jumps);
  } else if (may_jump_at_start) {
    plan = plan_opening(last_pose_.stop, ticks, jumps);
  }
  const std::int64_t end = planned_ticks_ + (rest.has_ended ? count : std::max(1, known / 3));
  for (const Pose& pose : plan) {
    add_pose(pose);
    const bool must_rest = earliest_jump_ > std::max<std::int64_t>(planned_ticks_, kTicksAtRest);
    if (planned_ticks_ >= end && !must_rest) break;
  }
}

/// A jump comes half-way between two ticks, and starts a shot of its own.
void PathPlanner::add_pose(const Pose& pose) {
  const Key key{clock_of(planned_ticks_), axis_.centre_of(pose.stop)};
  if (pose.has_jumped) {
    shots_.push_back({.start = key.time - kTickSeconds / 2});
    earliest_jump_ = planned_ticks_ + kTicksAtRest;
  }
  std::vector<Key>& keys = shots_.back().keys;
  if (keys.size() > 1 && pose.speed == last_pose_.speed) keys.pop_back();
  keys.push_back(key);
  last_pose_ = pose;
  ++planned_ticks_;
}

void PathPlanner::drop_past_keys() {
  std::vector<Key>& keys = shots_.front().keys;
  for (; keys.size() > 2 && keys[1].time < shown_clock_ - kEaseSeconds; ++dropped_keys_) {
    keys.erase(keys.begin());
  }
}

}  // namespace pulvinar::models
