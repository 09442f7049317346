#include "models/detection/object_tracker.h"

#include <algorithm>

#include "models/detection/assignment.h"
#include "models/detection/band_colors.h"

namespace pulvinar::models {
namespace {

constexpr float kClearMargin = 0.2F;
constexpr float kSureMargin = 0.5F;

/// Of a detection's centre, in sides of its box.
float deviation_of(const MergedDetection& detection) {
  return 0.04F + 0.1F * (1 - detection.confidence) + (detection.is_cut ? 0.1F : 0);
}

}  // namespace

int ObjectTracker::Track::label() const {
  return std::ranges::max_element(votes, {}, &std::pair<const int, float>::second)->first;
}

void ObjectTracker::predict(const TrackerStep& step) {
  constexpr double kLongestMiss = 3;  // Seconds.
  constexpr double kLongestUnseen = 60;
  constexpr float kLeastInView = 0.25F;
  const auto seconds = static_cast<float>(step.time - time_.value_or(step.time));
  time_ = step.time;
  if (step.cut) {
    tracks_.clear();
    unmatched_.clear();
    looked_.reset();
  }
  if (seconds <= 0) return;
  for (Track& track : tracks_) {
    track.filter.move_to(step.motion->with_camera(track.filter.box()));
    if (step.motion->activity(track.filter.box().centre()) > 0) {
      track.rests = false;
      track.moved = step.time;
    }
    if (!track.rests) track.filter.predict(seconds);
  }
  for (Track& track : tracks_) follow_flow(track, *step.motion, seconds);
  std::erase_if(tracks_, [&](const Track& track) {
    return step.time - track.missed.value_or(step.time) > kLongestMiss ||
           step.time - track.seen > kLongestUnseen ||
           track.filter.box().share_within(whole()) < kLeastInView;
  });
}

/// The greatest share of its box that lies in another that is shown.
float ObjectTracker::overlap_with_others(const Track& track) const {
  float most = 0;
  for (const Track& other : tracks_) {
    if (&other == &track || other.missed || other.id == 0) continue;
    most = std::max(most, track.filter.box().share_within(other.filter.box()));
  }
  return most;
}

void ObjectTracker::follow_flow(Track& track, const FrameMotion& motion, float seconds) const {
  constexpr float kDeviation = 0.3F;          // In sides a second.
  constexpr float kCorrelatedSeconds = 0.2F;  // Its errors last, so more frames do not help.
  if (track.missed || track.rests) return;
  const Box box = track.filter.box();
  // Where boxes overlap, the flow may be that of another.
  const float trust = motion.trust(box) * (1 - 3 * overlap_with_others(track));
  if (trust <= 0) return;
  const Point shift = motion.own_shift(box);
  track.filter.observe_velocity(
      {shift.x / seconds, shift.y / seconds},
      kDeviation / trust * std::sqrt(std::max(kCorrelatedSeconds / seconds, 1.0F)));
}

/// The overlap, after the track has moved towards the detection as far as its uncertainty allows,
/// less what speaks against their being one thing.
float ObjectTracker::similarity(const Track& track, const MergedDetection& detection) const {
  constexpr float kDeviations = 1.5F;
  constexpr float kCostOfMoving = 0.3F;  // For each side.
  constexpr float kCostOfColors = 0.5F;
  constexpr float kUsualColors = 0.4F;
  constexpr float kCostOfMiss = 0.05F;
  constexpr float kCostOfLabel = 0.4F;
  const Box expected = track.filter.box();
  const Box found = detection.completed(expected);
  const float reach = kDeviations * track.filter.deviation() * expected.side();
  const Point away{found.centre().x - expected.centre().x, found.centre().y - expected.centre().y};
  const float distance = std::hypot(away.x, away.y);
  const float share = distance > reach ? reach / distance : 1;
  const Box moved = expected.moved({share * away.x, share * away.y});
  const float overlap =
      intersection_over_union(moved.clipped(detection.bounds).clipped(whole()), detection.box);
  if (overlap == 0) return 0;
  const float cost = kCostOfMoving * std::min(share * distance / expected.side(), 1.0F);
  const float colors =
      detection.is_cut ? kUsualColors : color_distance(track.colors, detection.colors);
  return overlap - cost - kCostOfColors * (colors - kUsualColors) -
         (track.missed ? kCostOfMiss : 0) - (track.label() == detection.label ? 0 : kCostOfLabel);
}

/// Removes the matched ones from both lists.
void ObjectTracker::match(std::vector<Track*>& tracks,
                          std::vector<const MergedDetection*>& detections, float least) {
  Grid gains({static_cast<int>(detections.size()), static_cast<int>(tracks.size())});
  for (auto gain = gains.cells.begin(); const Track* track : tracks) {
    for (const MergedDetection* detection : detections)
      *gain++ = similarity(*track, *detection) - least;
  }
  for (const auto& [row, column] : best_assignment(gains.view())) {
    update(*std::exchange(tracks[row], nullptr), *std::exchange(detections[column], nullptr));
  }
  std::erase(tracks, nullptr);
  std::erase(detections, nullptr);
}

void ObjectTracker::remember(Track& track, const MergedDetection& detection) const {
  constexpr float kMemorySeconds = 0.4F;
  constexpr float kMostOverlap = 0.3F;
  const float kept =
      std::exp(-std::min<float>(*time_ - track.seen, kMemorySeconds) / kMemorySeconds);
  const auto blend = [kept](float now, float before) { return std::lerp(now, before, kept); };
  track.mean_confidence = blend(detection.confidence, track.mean_confidence);
  if (detection.is_cut || overlap_with_others(track) >= kMostOverlap) return;
  std::ranges::transform(detection.colors, track.colors, track.colors.begin(), blend);
}

/// How far it is from the least confidence towards twice that, or towards 1.
float ObjectTracker::margin_of(const MergedDetection& detection) const {
  return (detection.confidence - confidence_) / std::min(confidence_, 1.001F - confidence_);
}

void ObjectTracker::update(Track& track, const MergedDetection& detection) {
  constexpr float kRestingSpeed = 0.15F;  // In sides a second.
  constexpr double kSecondsToRest = 1;
  constexpr double kSecondsToConfirm = 1;
  BoxFilter& filter = track.filter;
  if (track.rests && intersection_over_union(filter.box(), detection.box) < 0.7F) filter.predict(1);
  filter.observe_box(detection.completed(filter.box()), deviation_of(detection));
  remember(track, detection);
  track.votes[detection.label] += detection.confidence;
  track.confidence = detection.confidence;
  track.scale = detection.scale;
  track.seen = *time_;
  track.missed.reset();
  if (track.id == 0 &&
      (margin_of(detection) >= kClearMargin || *time_ - track.born >= kSecondsToConfirm)) {
    track.id = ++last_id_;
  }

  const float speed = std::hypot(filter.velocity().x, filter.velocity().y) / filter.box().side();
  if (speed > kRestingSpeed) track.moved = *time_;
  track.rests = *time_ - track.moved >= kSecondsToRest;
  if (track.rests) filter.halt();
}

/// Only a look that should have found it counts.
void ObjectTracker::note_miss(Track& track, std::span<const Look> looks) const {
  const Box box = track.filter.box();
  const auto shows_it = [&](const Look& look) {
    const bool is_sharpest = look.scale >= track.scale * 0.9F;
    return box.share_within(open_bounds(look.window, picture_)) > 0.9F &&
           (is_sharpest || legibility(box, look.scale) > 0.8F);
  };
  if (track.missed || std::ranges::none_of(looks, shows_it)) return;
  track.missed = time_;
  track.is_hidden = overlap_with_others(track) > 0.3F;
}

// Where looks are frequent, waiting for a second one costs little, and keeps out false starts.
void ObjectTracker::start(const MergedDetection& detection) {
  constexpr double kFrequentLooks = 0.1;  // Seconds apart.
  const bool is_confirmed =
      !looked_ ||
      margin_of(detection) >= (*time_ - *looked_ > kFrequentLooks ? kClearMargin : kSureMargin);
  tracks_.push_back({.filter = {detection.box, deviation_of(detection)},
                     .votes = {{detection.label, detection.confidence}},
                     .confidence = detection.confidence,
                     .mean_confidence = detection.confidence,
                     .colors = detection.colors,
                     .scale = detection.scale,
                     .id = is_confirmed ? ++last_id_ : 0,
                     .born = *time_,
                     .seen = *time_,
                     .moved = *time_});
}

void ObjectTracker::correct(std::span<const Look> looks) {
  constexpr std::size_t kMostTracks = 500;
  if (looks.empty()) return;
  const std::vector<MergedDetection> detections = merge_looks(looks, picture_);
  std::vector<const MergedDetection*> confident;
  std::vector<const MergedDetection*> weak;
  for (const MergedDetection& each : detections) {
    (each.confidence >= confidence_ ? confident : weak).push_back(&each);
  }
  std::vector<Track*> confirmed;
  std::vector<Track*> tentative;
  for (Track& track : tracks_) (track.id != 0 ? confirmed : tentative).push_back(&track);

  match(confirmed, confident, 0.2F);
  match(confirmed, weak, 0.45F);
  match(tentative, confident, 0.3F);
  for (const auto& unmatched : {confirmed, tentative}) {
    for (Track* track : unmatched) note_miss(*track, looks);
  }
  std::erase_if(tracks_, [](const Track& track) { return track.id == 0 && track.missed; });
  for (const MergedDetection* detection : confident) {
    if (!detection->is_cut && tracks_.size() < kMostTracks) start(*detection);
  }
  unmatched_.clear();
  for (const MergedDetection* detection : confident) {
    if (detection->is_cut) unmatched_.push_back(detection->box);
  }
  for (const MergedDetection* detection : weak) {
    if (detection->confidence >= confidence_ / 2) unmatched_.push_back(detection->box);
  }
  looked_ = time_;
}

bool ObjectTracker::is_shown(const Track& track) const {
  constexpr float kMostDeviation = 1.5F;
  constexpr float kLeastShare = 0.8F;  // Weak detections alone may be of no real thing.
  constexpr double kShownMiss = 0.1;   // Seconds.
  constexpr double kShownHidden = 0.3;
  if (track.id == 0 || track.filter.deviation() > kMostDeviation) return false;
  if (track.mean_confidence < kLeastShare * confidence_) return false;
  if (!track.missed) return true;
  const bool may_have_left = track.filter.box().share_within(whole()) < 0.95F;
  return !may_have_left && *time_ - track.seen <= (track.is_hidden ? kShownHidden : kShownMiss);
}

std::vector<TrackedObject> ObjectTracker::objects() const {
  std::vector<TrackedObject> shown;
  for (const Track& track : tracks_) {
    if (!is_shown(track)) continue;
    shown.push_back({track.id,
                     {track.filter.box().clipped(whole()), track.label(), track.confidence},
                     track.filter.velocity()});
  }
  std::ranges::sort(shown, {}, &TrackedObject::id);
  return shown;
}

std::vector<Box> ObjectTracker::suspected_boxes() const {
  constexpr float kLeastMargin = 0.1F;  // In sides of the box.
  constexpr float kMostMargin = 0.5F;
  std::vector<Box> boxes = unmatched_;
  for (const Track& track : tracks_) {
    const Box box = track.filter.box();
    const float margin =
        std::min(kLeastMargin + track.filter.deviation(), kMostMargin) * box.side();
    boxes.push_back(Box::around(box.centre(), box.width() + 2 * margin, box.height() + 2 * margin));
  }
  return boxes;
}

std::vector<TrackUncertainty> ObjectTracker::doubts() const {
  constexpr float kHalfDoubtDeviation = 0.15F;
  constexpr double kRestedSeconds = 10;
  std::vector<TrackUncertainty> all;
  for (const Track& track : tracks_) {
    const float ratio = track.filter.deviation() / kHalfDoubtDeviation;
    float doubt = track.id == 0 ? 1 : ratio * ratio / (1 + ratio * ratio);
    if (track.rests) doubt = std::clamp((*time_ - track.seen) / kRestedSeconds - 1, 0.0, 1.0);
    if (track.missed) doubt = 0.5F / (1 + 2 * static_cast<float>(*time_ - *track.missed));
    all.push_back({track.filter.box().clipped(whole()), doubt});
  }
  return all;
}

}  // namespace pulvinar::models
