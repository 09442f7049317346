#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "models/reframe/track.h"

namespace pulvinar::models {

/// Moves a crop as a camera operator would: still when it can be, smooth when it moves, and cutting
/// to a subject that is far away, but never twice within half a second. The further `observe` is
/// ahead of `next_corner`, the better the moves are timed. It remembers only the frames between the
/// two.
class CropPath {
 public:
  CropPath(Size picture, Size crop);

  /// Frames must come in order. `time` is in seconds.
  void observe(const Grid& map, double time, bool cut);

  /// Marks the end of the stream, so that no move is started for later frames.
  void end() { ended_ = true; }

  /// The crop's top left corner in the next frame, which must have been observed.
  Point next_corner();

 private:
  struct Shot {
    /// The times of those awaiting a corner, in ticks from the shot's start.
    std::deque<double> frames;
    double last_frame = 0;

    std::vector<Gains> unplanned;  ///< The last is a mean over the frames that it has so far.
    int frames_in_last = 0;
    Gains latest;  ///< Extrapolated into the future, until the shot ends.

    std::int64_t planned = 0;         ///< Ticks.
    std::array<Pose, 4> waypoints{};  ///< Those of the latest planned ticks.
    std::int64_t settled_since = 0;   ///< The tick of its start, or of its latest jump.
  };

  static void add_gains(Shot& shot, const Gains& gains);
  static Gains expected_gains(const Shot& shot);
  void plan_tick(Shot& shot, bool ended) const;
  [[nodiscard]] bool may_jump_at_start(const Shot& shot) const;
  [[nodiscard]] double offset_at(const Shot& shot, double fraction) const;

  Track track_;
  std::deque<Shot> shots_;
  double last_time_ = 0;
  int last_stop_;  ///< This and the next two are of the frames that have their corners.
  double last_ticks_ = 0;
  std::optional<double> ticks_since_jump_;  ///< None before the first frame.
  bool ended_ = false;
};

}  // namespace pulvinar::models
