#pragma once

#include <array>
#include <map>
#include <optional>
#include <vector>

#include "media/read/live/delay_estimator.h"

namespace pulvinar::media {

/// Puts the packets of a live input on one timeline, which starts at 0 with the first picture. All
/// times are in seconds.
///
/// There are three clocks: the picture's timestamps, the count of the sound's samples, and the
/// arrival times. A jump in timestamps is kept only if the arrivals show it too. A clock that
/// drifts from the other two is brought back: the picture gradually, the sound by a gap or a cut.
/// A container that may send one track ahead has a wide tolerance, until its clock shows a drift.
class LiveTimeline {
 public:
  struct Source {
    double interval = 0.04;  ///< From picture to picture, as a rule.
    double reordering = 0;   ///< How far the pictures' timestamps may be out of order.
    /// How far a track with true timestamps may run ahead of its usual arrival, or behind it.
    double tolerance = 0.06;
    /// Whether the tracks' timestamps count from the same moment. In RTP each has its own start.
    bool shared_clock = false;
    bool comes_in_bursts = false;  ///< As HLS does. Its arrivals then say nothing of a small jump.
    bool had_diverged = false;     ///< As `has_diverged` said of an earlier connection.
  };

  struct Packet {
    std::optional<int> sound_track;  ///< None for a picture.
    std::optional<double> timestamp;
    double arrival = 0;
    double duration = 0;  ///< Of sound; 0 if it is unknown.
  };

  explicit LiveTimeline(const Source& source) : source_(source) {}

  /// Whether the timestamps of sound and picture have moved apart, although they share a clock.
  [[nodiscard]] bool has_diverged() const;

  /// Shows it a packet that `place` will get later. That helps to align the tracks at the start.
  void preview(const Packet& packet);

  /// The packet's time. None for sound that is to be left out. A picture without a timestamp is
  /// placed by its arrival.
  std::optional<double> place(const Packet& packet);

  /// What was added to the latest picture's timestamp. It suits subtitles too.
  [[nodiscard]] double offset() const { return picture_.offset + picture_.correction; }

  /// How often a track's timestamps have jumped.
  [[nodiscard]] int jumps() const { return jumps_; }

 private:
  static constexpr double kNever = 1e9;

  struct Track {
    DelayEstimator delay;  ///< Of `position`.
    std::optional<double> previewed_delay;
    bool started = false;
    double position = 0;    ///< Of the latest packet: its time without jumps, but with drift.
    double offset = 0;      ///< From the latest timestamp to `position`.
    double correction = 0;  ///< From `position` to the timeline.
    double arrival = 0;
    double first_reference = 0;
    std::array<double, 3> waits{};  ///< Before the latest packets.
    double jumped_at = -kNever;     ///< The arrival of its latest jump, whether kept or removed.
    int strikes = 0;                ///< Windows in a row in which it was out of step.

    [[nodiscard]] std::optional<double> error_at(double now) const;
    void advance(const Packet& packet, double to);
  };

  struct SoundTrack : Track {
    double duration = 0;              ///< Of the latest packet.
    std::optional<double> end;        ///< Of the latest packet that was kept, on the timeline.
    std::vector<double> differences;  ///< Between recent timestamps and the times given.
    double usual_difference = 0;      ///< Not 0 once one track has jumped alone.
    int jumps_seen = 0;
  };

  double place_by_arrival(double arrival);
  double place_picture(const Packet& packet);
  void steer_picture(double step, double wait);
  void follow_trend(double step);
  std::optional<double> place_sound(SoundTrack& track, const Packet& packet);
  [[nodiscard]] double first_position(const SoundTrack& track, const Packet& packet) const;
  void follow_timestamps(SoundTrack& track, double timestamp) const;
  double after_jump(Track& track, double arrival, double expected, double stated);
  [[nodiscard]] double longest_lead(const Track& track, double arrival) const;
  void close_window();
  void watch_lag();
  [[nodiscard]] bool doubts_clock() const { return is_clock_wrong_ || lag_.shows_drift(); }
  void update_reference(double elapsed);
  [[nodiscard]] bool is_out_of_step(Track& track, double tolerance) const;

  Source source_;
  Track picture_;
  std::map<int, SoundTrack> sounds_;
  double now_ = 0;
  std::optional<double> window_start_;
  double reference_ = 0;  ///< How far the timeline is meant to have fallen behind the arrivals.
  int steering_ = 0;      ///< For how many more windows the picture follows the reference closely.
  int jumps_ = 0;
  bool has_had_window_ = false;
  LagTrend lag_;  ///< Of the picture behind the first sound track, if they share a clock.
  bool is_clock_wrong_ = false;  ///< The tracks are further apart than any lead explains.
};

}  // namespace pulvinar::media
