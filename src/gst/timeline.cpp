#include "gst/timeline.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pulvinar::gst {
namespace {

/// In seconds. Motion across a longer one means nothing.
constexpr double kLongestGap = 0.5;
constexpr double kMostDropped = 1000;

std::optional<double> in_seconds(GstClockTime time) {
  if (!GST_CLOCK_TIME_IS_VALID(time)) return std::nullopt;
  return static_cast<double>(time) / GST_SECOND;
}

std::optional<double> stream_seconds(GstClockTime time, const GstSegment& segment) {
  if (!GST_CLOCK_TIME_IS_VALID(time) || segment.format != GST_FORMAT_TIME) return in_seconds(time);
  guint64 distance = 0;
  const int sign = gst_segment_to_stream_time_full(&segment, GST_FORMAT_TIME, time, &distance);
  if (sign == 0) return in_seconds(time);
  return sign * static_cast<double>(distance) / GST_SECOND;
}

}  // namespace

Stamp::Stamp(const GstBuffer* buffer, const GstSegment& segment, GstClockTime usual_duration)
    : time(stream_seconds(GST_BUFFER_PTS(buffer), segment)),
      duration(in_seconds(GST_CLOCK_TIME_IS_VALID(usual_duration) ? usual_duration
                                                                  : GST_BUFFER_DURATION(buffer))),
      backwards(segment.rate < 0),
      discont(GST_BUFFER_IS_DISCONT(buffer)) {}

Step Timeline::advance(const Stamp& stamp) {
  Step step{stamp.time, std::exchange(started_, true), std::exchange(skipped_, 0)};
  const bool discont = std::exchange(discont_, false) || stamp.discont;
  if (!step.time && stamp.duration) {
    step.time = time_ ? *time_ + *stamp.duration * (step.dropped + 1) : 0;
  }
  const double gap = step.time && time_ ? (*step.time - *time_) * (stamp.backwards ? -1 : 1) : 0;
  time_ = step.time;

  if (discont) {
    const double frames = stamp.duration > 0.0 ? gap / *stamp.duration : 0;
    const auto missing = static_cast<int>(std::lround(std::clamp(frames - 1, 0.0, kMostDropped)));
    if (missing <= step.dropped) step.follows = false;  // No lost frames explain the DISCONT.
    step.dropped = missing;
  }
  if (step.dropped > 0 && gap > kLongestGap) step.follows = false;
  if (!step.follows) step.dropped = 0;
  return step;
}

void Timeline::skip(const Stamp& stamp) {
  ++skipped_;
  discont_ |= stamp.discont;
}

}  // namespace pulvinar::gst
