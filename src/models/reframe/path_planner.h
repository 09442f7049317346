#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "models/reframe/crop_axis.h"
#include "models/reframe/path.h"

namespace pulvinar::models {

/// The shot that a frame is in, with only those keys that bear on the frame.
struct PathExcerpt {
  PathShot shot;
  std::size_t first_key = 0;  ///< How many come before these. The last of these may yet move.
};

/// Frames a video as a camera operator would: still when it can be, smooth when it moves, and
/// cutting to a subject that is far away, but never twice within half a second. The further
/// `observe` is ahead of `next`, the better it plans. It remembers only the frames between the two.
class PathPlanner {
 public:
  /// Without a layout, each shot gets its own. A split screen falls back on a crop in a shot that
  /// has no second subject.
  PathPlanner(const CropGeometry& geometry, std::optional<Layout> layout);

  /// Frames must come in order. `time` is in seconds. `objects` are to be kept in view.
  void observe(Cues cues, std::span<const Rect> objects, double time, bool cut);

  /// Marks the end of the stream, so that no move is started for later frames.
  void end() { ended_ = true; }

  /// That of the next frame, which must have been observed.
  Framing next();

  /// For the frame that `next` has last given.
  [[nodiscard]] PathExcerpt excerpt() const;

 private:
  struct Frame {
    double time;
    double clock;  ///< The time without long pauses. Plans and keys go by this.
    bool cut;
    Cues cues;
    Gains gains;
    float weight;  ///< By which the gains have been multiplied.
  };

  /// The observed frames that are left of the first one's shot.
  struct Remainder {
    std::size_t frames;
    bool has_ended;
  };

  [[nodiscard]] Remainder remainder() const;
  [[nodiscard]] std::vector<const Cues*> coming_cues(double seconds) const;
  [[nodiscard]] bool layout_is_outdated() const;
  [[nodiscard]] PathShot choose_layout() const;
  [[nodiscard]] std::vector<Gains> unplanned_ticks(const Remainder& rest) const;
  [[nodiscard]] double clock_of(std::int64_t tick) const;
  void resolve_unclear_frames();
  void open_shot();
  void plan_ahead(bool may_jump_at_start);
  void add_pose(const Pose& pose);
  void drop_past_keys();

  CropGeometry geometry_;
  CropAxis axis_;
  std::optional<Layout> layout_;
  std::deque<Frame> frames_;
  bool ended_ = false;
  double observed_time_ = 0;  ///< These two are of the latest frame that was observed.
  double observed_clock_ = 0;

  std::deque<PathShot> shots_;  ///< The present one, and those after its planned jumps.
  double first_tick_ = 0;       ///< The clock at the start of the source's shot.
  std::int64_t planned_ticks_ = 0;
  std::int64_t earliest_jump_ = 0;  ///< A tick.
  Pose last_pose_;

  double shown_since_ = 0;  ///< The time of the present shot's first frame.
  std::size_t dropped_keys_ = 0;
  double shown_clock_ = 0;  ///< These four are of the latest frame that was given.
  double shown_time_ = 0;
  std::optional<Framing> shown_;
  int shown_stop_;
  double jump_time_;  ///< Of the latest jump.
};

}  // namespace pulvinar::models
