#include "media/read/live/live_timeline.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pulvinar::media {
namespace {

constexpr double kPictureJitter = 0.1;  // A step that is further from the usual one is a jump.
constexpr double kSoundJitter = 0.15;
constexpr int kSteeringWindows = 20;

}  // namespace

std::optional<double> LiveTimeline::Track::error_at(double now) const {
  const std::optional<double> drift = delay.drift_at(now);
  return drift ? std::optional(*drift + first_reference - correction) : std::nullopt;
}

void LiveTimeline::Track::advance(const Packet& packet, double to) {
  if (packet.timestamp) offset = to - *packet.timestamp;
  position = to;
  std::shift_right(waits.begin(), waits.end(), 1);
  waits.front() = started ? packet.arrival - arrival : 0;
  arrival = packet.arrival;
  started = true;
  delay.add(arrival, to);
}

void LiveTimeline::preview(const Packet& packet) {
  if (!packet.timestamp) return;
  if (!packet.sound_track && !picture_.previewed_delay) picture_.offset = -*packet.timestamp;
  Track& track = packet.sound_track ? sounds_[*packet.sound_track] : picture_;
  const double delay = packet.arrival - *packet.timestamp;
  const double longest_step =
      source_.interval + source_.reordering + source_.tolerance + kSoundJitter + packet.duration;
  // After a jump, a delay says nothing of the track's first timestamp.
  if (delay < track.previewed_delay.value_or(delay) - longest_step) return;
  track.previewed_delay = std::min(delay, track.previewed_delay.value_or(delay));
}

std::optional<double> LiveTimeline::place(const Packet& packet) {
  now_ = std::max(now_, packet.arrival);
  if (window_start_ && now_ >= *window_start_ + DelayEstimator::kWindow) close_window();
  if (packet.sound_track) return place_sound(sounds_[*packet.sound_track], packet);
  // A window opens with a picture, so that it takes in all of the burst that ends a stall.
  if (!window_start_) window_start_ = now_;
  return packet.timestamp ? place_picture(packet) : place_by_arrival(packet.arrival);
}

double LiveTimeline::place_by_arrival(double arrival) {
  constexpr double kShortestStep = 0.004;
  if (!picture_.started) picture_.offset = -arrival;
  const double earliest = picture_.started ? picture_.position + kShortestStep : 0;
  picture_.advance({{}, {}, arrival}, std::max(arrival + picture_.offset, earliest));
  return picture_.position;
}

double LiveTimeline::place_picture(const Packet& packet) {
  if (!picture_.started) {
    picture_.advance(packet, 0);
    return 0;
  }
  const double latest = picture_.position;
  const double wait = packet.arrival - picture_.arrival;
  double position = *packet.timestamp + picture_.offset;
  const double step = position - latest;
  const bool unusual = std::abs(step - source_.interval) > kPictureJitter + source_.reordering;
  if (unusual && (step < 0 || step > source_.interval)) {
    position = after_jump(picture_, packet.arrival, latest + source_.interval, position);
  }
  picture_.advance(packet, position);
  picture_.position = std::max(position, latest);
  if (source_.comes_in_bursts && doubts_clock()) {
    follow_trend(picture_.position - latest);
  } else if (steering_ > 0) {
    steer_picture(picture_.position - latest, wait);
  }
  return position + picture_.correction;
}

/// Each picture moves by little, so that their times go on rising.
void LiveTimeline::steer_picture(double step, double wait) {
  constexpr double kCloseEnough = 0.02;
  const double error = picture_.error_at(now_).value_or(reference_) - reference_;
  const double excess = error - std::clamp(error, -kCloseEnough, kCloseEnough);
  if (excess == 0) return;
  picture_.correction += std::clamp(excess, -step / 2, 1.5 * std::max(wait, 0.0));
  steering_ = kSteeringWindows;
}

/// Within a burst the arrivals say nothing, so the line through the bursts' ends stands in.
void LiveTimeline::follow_trend(double step) {
  const double goal = lag_.growth_at(picture_.position) + sounds_.begin()->second.correction;
  picture_.correction += std::clamp(goal - picture_.correction, -step * 3 / 4, step * 4);
}

/// Chooses between the position that follows seamlessly, the stated one, and the arrival's.
double LiveTimeline::after_jump(Track& track, double arrival, double expected, double stated) {
  constexpr double kPause = 0.5;
  const double by_arrival = arrival - track.delay.delay_at(arrival);
  track.jumped_at = arrival;
  if (stated > expected && stated <= by_arrival + longest_lead(track, arrival)) return stated;
  ++jumps_;
  const double pause = std::min(by_arrival - expected, arrival - track.arrival);
  return pause > std::max(kPause, source_.tolerance) ? by_arrival : expected;
}

/// How early the packet after a true gap may arrive. A track that is sent ahead gains its lead
/// gradually, so the wide tolerance does not excuse a jump once the usual delay is known.
double LiveTimeline::longest_lead(const Track& track, double arrival) const {
  if (source_.comes_in_bursts || !track.delay.drift_at(arrival)) return source_.tolerance;
  // A demuxer may hold pictures back, so that a pause shows in the arrivals a little earlier.
  const double pause = std::max(arrival - track.arrival, std::ranges::max(track.waits));
  const double held = &track == &picture_ ? std::max(pause - source_.interval, 0.0) : 0;
  return std::min(source_.tolerance, Source().tolerance + held);
}

std::optional<double> LiveTimeline::place_sound(SoundTrack& track, const Packet& packet) {
  double position = track.position + track.duration;
  if (!track.started) {
    if (!packet.timestamp) return std::nullopt;
    position = first_position(track, packet);
    track.first_reference = reference_;
  } else if (packet.timestamp) {
    const double stated = *packet.timestamp + track.offset;
    if (std::abs(stated - position) > kSoundJitter) {
      position = after_jump(track, packet.arrival, position, stated);
    } else if (track.duration == 0) {
      position = stated;
    }
  }
  track.advance(packet, position);
  track.duration = packet.duration;
  if (source_.shared_clock && packet.timestamp) follow_timestamps(track, *packet.timestamp);

  const double time = position + track.correction;
  if (track.end && time + packet.duration / 2 < *track.end) return std::nullopt;
  track.end = time + packet.duration;
  return time;
}

/// Sound starts where its timestamp says, unless it arrives far from the pictures of that time.
double LiveTimeline::first_position(const SoundTrack& track, const Packet& packet) const {
  constexpr double kLongestInterleave = 5;
  const double stated = *packet.timestamp + offset();
  double picture_delay = picture_.previewed_delay.value_or(INFINITY) - offset();
  if (picture_.started) {
    const double measured = picture_.delay.delay_at(now_) - picture_.correction;
    picture_delay =
        track.previewed_delay && jumps_ == 0 ? std::min(picture_delay, measured) : measured;
  }
  const double own_delay =
      track.previewed_delay.value_or(packet.arrival - *packet.timestamp) - offset();
  const double late = own_delay - picture_delay;
  const double interleave = source_.had_diverged ? 0 : kLongestInterleave;
  const double credible =
      source_.shared_clock ? std::max(interleave, source_.tolerance) : kSoundJitter;
  return std::isfinite(late) && std::abs(late) > credible ? stated + late : stated;
}

bool LiveTimeline::has_diverged() const {
  return source_.shared_clock && std::ranges::any_of(sounds_, [&](const auto& entry) {
           return std::abs(entry.second.usual_difference) > source_.tolerance;
         });
}

/// With a shared clock, timestamps show a small loss of sound better than arrivals do.
void LiveTimeline::follow_timestamps(SoundTrack& track, double timestamp) const {
  constexpr std::size_t kPackets = 25;
  constexpr double kUnnoticed = 0.05;
  constexpr double kTogether = 1;  // Jumps that are closer are of the shared clock, or a loss.
  std::vector<double>& differences = track.differences;
  if (now_ < std::max(track.jumped_at, picture_.jumped_at) + kTogether) return differences.clear();
  differences.push_back(timestamp + offset() - track.position - track.correction);
  if (differences.size() < kPackets) return;
  std::ranges::sort(differences);
  const double median = differences[kPackets / 2];
  differences.clear();
  const bool alone = std::abs(track.jumped_at - picture_.jumped_at) > kTogether;
  if (std::exchange(track.jumps_seen, jumps_) != jumps_ && alone) track.usual_difference = median;
  const double error = median - track.usual_difference;
  if (steering_ > 0 || doubts_clock()) return;
  if (std::abs(error) > kUnnoticed && std::abs(error) < source_.tolerance)
    track.correction += error;
}

void LiveTimeline::close_window() {
  constexpr double kToleranceWithoutSound = 0.25;
  const bool has_lag = source_.shared_clock && !sounds_.empty();
  if (has_lag) watch_lag();
  picture_.delay.close_window();
  bool has_sound = false;
  for (auto& [number, track] : sounds_) {
    track.delay.close_window();
    has_sound |= track.error_at(now_).has_value();
  }
  update_reference(now_ - *window_start_);
  window_start_.reset();

  steering_ = std::max(steering_ - 1, 0);
  const double least = has_sound ? 0 : kToleranceWithoutSound;
  const bool is_strict = doubts_clock() && !source_.comes_in_bursts;
  const double tolerance = is_strict ? Source().tolerance : source_.tolerance;
  if (is_out_of_step(picture_, std::max(tolerance, least))) {
    steering_ = kSteeringWindows;
    is_clock_wrong_ |= has_lag && !is_strict && !source_.comes_in_bursts;
  }
  for (auto& [number, track] : sounds_) {
    if (!is_out_of_step(track, tolerance)) continue;
    track.correction += *track.error_at(now_) - reference_;
    track.strikes = 0;
  }
}

void LiveTimeline::watch_lag() {
  constexpr double kLongestLead = 1;
  constexpr double kMargin = 1.5;  // Sound may come in bundles too.
  const SoundTrack& sound = sounds_.begin()->second;
  const std::optional<double> sound_delay = sound.delay.least_delay();
  const std::optional<double> picture_delay = picture_.delay.least_delay();
  // The first window has what the server had in store. A track that pauses ends a window early.
  const bool is_usual = *window_start_ > std::max(sound.jumped_at, picture_.jumped_at) &&
                        std::exchange(has_had_window_, true);
  if (!sound_delay || !picture_delay || !is_usual) return;
  if (!lag_.add(picture_.position, *picture_delay - *sound_delay)) return;

  const double growth = lag_.growth_at(picture_.position);
  const std::optional<double> sound_error = sound.error_at(now_);
  const std::optional<double> picture_error = picture_.error_at(now_);
  const double mended = picture_.correction - sound.correction;
  // The line also covers the start, whose arrivals probing has hidden.
  if (lag_.shows_drift() && sound_error && picture_error && !source_.comes_in_bursts) {
    picture_.first_reference += growth - mended - (*picture_error - *sound_error);
  }
  if (std::abs(growth + sound.correction) > kMargin * std::min(source_.tolerance, kLongestLead)) {
    is_clock_wrong_ = true;
  } else if (steering_ == 0 && std::abs(mended) < Source().tolerance) {
    is_clock_wrong_ = false;
  }
}

/// What picture and sound agree on is delay in the network, or the camera's own clock. Sound cannot
/// be moved unheard, so the timeline also follows it alone: slowly, or at once if the picture's
/// timestamps have proved wrong.
void LiveTimeline::update_reference(double elapsed) {
  constexpr double kFastestSlew = 0.02;
  if (sounds_.empty()) return;
  const std::optional<double> sound = sounds_.begin()->second.error_at(now_);
  const std::optional<double> picture = picture_.error_at(now_);
  if (!sound || !picture) return;
  const double agreed =
      std::clamp(reference_, std::min(*sound, *picture), std::max(*sound, *picture));
  const double slew = kFastestSlew * elapsed;
  reference_ = steering_ > 0 ? *sound : std::clamp(*sound, agreed - slew, agreed + slew);
}

/// A change in the network may reach one track's estimate a window before the other's.
bool LiveTimeline::is_out_of_step(Track& track, double tolerance) const {
  const std::optional<double> error = track.error_at(now_);
  bool is_out = error && std::abs(*error - reference_) > tolerance;
  if (is_out && tolerance > Source().tolerance) {
    // The estimate would carry a lead that swings beyond its true range.
    const double seen = track.delay.seen_drift() + track.first_reference - track.correction;
    is_out = std::abs(seen - reference_) > tolerance;
  }
  track.strikes = is_out ? track.strikes + 1 : 0;
  return track.strikes > 1;
}

}  // namespace pulvinar::media
