#pragma once

#include <deque>
#include <future>
#include <optional>

#include "media/reader.h"
#include "stream/engine/admission.h"
#include "stream/engine/frame_router.h"
#include "stream/engine/source.h"

namespace pulvinar::stream {

/// Moves a live stream from a device that is overloaded, or to one that has come free. It keeps its
/// connection, changes decoders at a key frame, and keeps its recent history. It is for the
/// thread that decodes.
class Migration {
 public:
  /// Where frames go.
  struct Route {
    Admission admission;
    Feed* feed = nullptr;
  };

  /// `route` is the stream's own, which this replaces with each move.
  Migration(const Attempt& attempt, Workload work, DeviceList devices, Route& route,
            double check_seconds);

  /// For each frame that is offered: whether the device has kept it waiting.
  void note_frame(bool late);

  /// For each frame that `reader` gives, before it goes to the route's feed. Returns whether the
  /// route has changed.
  bool step(media::Reader& reader, const media::Frame& frame, const std::stop_token& stop);

  /// For when the reader is closed: its frames say nothing of the next one.
  void restart();

  /// Waits for a move that is being prepared. That must end before the router disconnects.
  void halt() { preparing_ = {}; }

  /// Whether `step` may keep the next frame.
  [[nodiscard]] bool keeps_frames() const { return preparing_.valid() || next_; }

 private:
  std::optional<Route> prepare(const DeviceList& devices) const;
  void change_over(Ratio pixel_aspect, const std::stop_token& stop);

  const Attempt& attempt_;
  Workload work_;
  DeviceList devices_;  ///< That it may move to.
  Route& route_;

  Clock::duration check_interval_;
  Clock::time_point next_check_;
  int frames_ = 0;  ///< These two count from the last check.
  int late_frames_ = 0;
  bool was_late_ = false;

  std::future<std::optional<Route>> preparing_;
  std::optional<Route> next_;
  std::deque<media::Frame> history_;  ///< The lead-in for `next_`.
  bool reader_is_moving_ = false;
  std::optional<Route> previous_;  ///< Until its last frames have left.
};

}  // namespace pulvinar::stream
