#include "media/read/timeline.h"

#include <algorithm>
#include <cmath>

namespace pulvinar::media {
namespace {

constexpr double kJitter = 0.1;     // A smaller step back is jitter, not a restart.
constexpr double kClearJump = 1.0;  // One of more than this is a restart wherever it comes.
constexpr double kSameTime = 1e-5;

}  // namespace

bool Splicer::is_splice(const Track& track, const Packet& packet) const {
  if (!track.last_decode_time) return false;
  const double step = packet.decode_time - *track.last_decode_time;
  return step > longest_gap_ || (step < -kJitter && packet.is_key) ||
         (step < -kClearJump && joins_anywhere_);
}

double Splicer::offset_for(const Packet& packet) {
  if (packet.track >= tracks_.size()) tracks_.resize(packet.track + 1);
  Track& track = tracks_[packet.track];
  if (!track.last_decode_time) {
    track = {std::nullopt, packet.show_time + offset_, offset_, splices_};
  } else if (is_splice(track, packet)) {
    const double seamless = track.end - packet.show_time;
    if (track.splices < splices_ && std::abs(seamless - offset_) < kClearJump) {
      // Use the offset of the track that reached the splice first. Video, unlike audio, may not
      // overlap.
      if (packet.is_video) offset_ = std::max(offset_, seamless);
    } else {
      offset_ = seamless;
      ++splices_;
    }
    track.offset = offset_;
    track.splices = splices_;
  }
  track.last_decode_time = packet.decode_time;
  track.end = std::max(track.end, packet.show_time + track.offset + packet.duration);
  return track.offset;
}

double Splicer::end() const {
  double latest = -INFINITY;
  for (const Track& track : tracks_) {
    if (track.last_decode_time) latest = std::max(latest, track.end);
  }
  return latest;
}

double FrameClock::next(std::optional<double> timestamp, double duration) {
  double time = timestamp.value_or(0);
  if (last_time_) time = timestamp ? follow(*last_time_, *timestamp) : *last_time_ + last_duration_;
  last_time_ = time;
  last_timestamp_ = timestamp;
  last_duration_ = duration;
  return time;
}

double FrameClock::follow(double last, double timestamp) {
  repeats_ = timestamp == last_timestamp_ ? repeats_ + 1 : 0;
  const double step = timestamp + offset_ - last;
  if (step > kSameTime) return timestamp + offset_;
  if (repeats_ > 1) return last + interval_;            // The source's clock stands still.
  if (step > -kClearJump) return last + interval_ / 2;  // Half steps until the source catches up.
  offset_ = last + last_duration_ - timestamp;
  return timestamp + offset_;
}

}  // namespace pulvinar::media
