#pragma once

#include <gst/gst.h>

#include <optional>

namespace pulvinar::gst {

/// A buffer's timing and flags. Times are in seconds.
struct Stamp {
  /// `usual_duration` is that of the caps, or GST_CLOCK_TIME_NONE.
  Stamp(const GstBuffer* buffer, const GstSegment& segment, GstClockTime usual_duration);

  std::optional<double> time;  ///< Stream time, which is what a player shows.
  std::optional<double> duration;
  bool backwards;
  bool discont;
};

/// How a frame relates to the one that was analysed before it.
struct Step {
  std::optional<double> time;
  bool follows = true;  ///< If false, the stream's history must be reset.
  int dropped = 0;      ///< Frames between the two.
};

/// Distinguishes a discontinuity from a few lost frames. GStreamer marks both DISCONT, and
/// resetting the history at each frame that a leaky queue drops would lose all motion and region
/// ids.
class Timeline {
 public:
  /// The next frame is analysed.
  Step advance(const Stamp& stamp);

  /// The next frame is left out.
  void skip(const Stamp& stamp);

  /// What comes next is another stream, or another part of this one.
  void restart() { *this = {}; }

 private:
  bool started_ = false;
  std::optional<double> time_;  ///< Of the last frame that was analysed.
  int skipped_ = 0;             ///< Since then.
  bool discont_ = false;        ///< Whether any of those was marked.
};

}  // namespace pulvinar::gst
