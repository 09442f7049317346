#include "stream/labels/labeller.h"

#include <chrono>
#include <utility>

#include "models/labels/window.h"
#include "stream/labels/namer.h"

namespace pulvinar::stream {
namespace {

// Each is a little short of a round number, which the frames of most rates would fall on.
constexpr double kSecondsToClassification = 0.099;
constexpr double kSecondsBetweenLooks = 0.199;
constexpr double kSecondsBetweenSettledLooks = 0.499;

constexpr double kSecondsToKeepLostTrack = 2;  // By then its id cannot come back.
constexpr std::size_t kViewsKept = 6;

/// A crop may well show none of the classes, so one must be likelier than all the others together.
constexpr float kLeastConfidence = 0.5F;

}  // namespace

Labeller::Labeller(Rig& rig, std::shared_ptr<const models::UpdatableRecogniser> recogniser,
                   Pace pace, std::optional<int> stream)
    : rig_(rig), recogniser_(std::move(recogniser)), pace_(pace), stream_(stream) {}

void Labeller::label(const media::Frame& frame, Ratio pixel_aspect, bool cut,
                     std::span<models::Region> regions) {
  const double time = frame.time;
  if (follow_model() || cut) fresh_start_ = time;
  // A shot's first frame may be its only one, so what it shows is named at once.
  const bool at_once = fresh_start_ == time;
  for (const models::Region& region : regions) {
    tracks_.try_emplace(region.id, !at_once).first->second.seen = time;
  }
  std::erase_if(tracks_, [&](const auto& entry) {
    return time - entry.second.seen > kSecondsToKeepLostTrack;
  });

  count_classifications(time);
  take_looks(frame, pixel_aspect, regions, at_once ? time : time + kSecondsToClassification);
  if (at_once) count_classifications(time);
  for (models::Region& region : regions) {
    const Track& track = tracks_.at(region.id);
    region.label = track.vote.label();
    region.confidence = track.vote.confidence();
    region.views = track.views;
  }
}

/// Returns whether there is a new one. What the one before said then counts no longer.
bool Labeller::follow_model() {
  std::shared_ptr<const models::Recogniser> latest = recogniser_->current();
  if (latest == model_) return false;
  model_ = std::move(latest);
  for (auto& [id, track] : tracks_) {
    track.vote = models::LabelVote(false);
    track.looked.reset();
    track.classification = {};
  }
  return true;
}

void Labeller::count_classifications(double time) {
  using namespace std::chrono_literals;
  for (auto& [id, track] : tracks_) {
    if (!track.classification.valid() || time < track.classification_due) continue;
    if (pace_ == Pace::live && track.classification.wait_for(0s) != std::future_status::ready)
      continue;
    const models::Classification classification = track.classification.get();
    const bool known = classification.known && classification.confidence >= kLeastConfidence;
    track.vote.add(known ? model_->classes().at(classification.label) : "",
                   classification.confidence);
  }
}

void Labeller::take_looks(const media::Frame& frame, Ratio pixel_aspect,
                          std::span<const models::Region> regions, double classification_due) {
  std::vector<Track*> due;
  std::vector<Rect> windows;
  for (const models::Region& region : regions) {
    Track& track = tracks_.at(region.id);
    const double pause =
        track.vote.is_settled() ? kSecondsBetweenSettledLooks : kSecondsBetweenLooks;
    if (track.classification.valid() || (track.looked && frame.time - *track.looked < pause))
      continue;
    due.push_back(&track);
    windows.push_back(
        models::window_around(region, frame.buffer.picture.format.size, pixel_aspect));
  }
  if (due.empty()) return;

  std::vector<models::Example> crops = crop(frame, windows);
  std::vector<std::future<models::Classification>> classifications =
      rig_.namer().submit(model_, crops);
  for (std::size_t index = 0; index < due.size(); ++index) {
    Track& track = *due[index];
    track.looked = frame.time;
    track.classification = std::move(classifications[index]);
    track.classification_due = classification_due;
    if (track.views.size() == kViewsKept) track.views.erase(track.views.begin());
    track.views.push_back(std::make_shared<const models::Example>(std::move(crops[index])));
  }
}

// Segments, or a device's failure, bring one stream's pictures from several units.
std::vector<models::Example> Labeller::crop(const media::Frame& frame,
                                            std::span<const Rect> windows) {
  const Unit& unit = rig_.unit_of(frame.device);
  if (!cutters_.contains(&unit)) {
    cutters_.emplace(&unit, Cutter{Snipper(*unit.device),
                                   StageClock(rig_.observers(), "crop", unit.label, stream_)});
  }
  Cutter& cutter = cutters_.at(&unit);
  const StageClock::Scope scope(cutter.clock, static_cast<int>(windows.size()));
  const models::InputShape shape = model_->input();
  return cutter.snipper.snip(frame.buffer.picture, windows, shape.size_for({1, 1}), shape.channels);
}

}  // namespace pulvinar::stream
