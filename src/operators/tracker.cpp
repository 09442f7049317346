#include "operators/tracker.h"

#include <algorithm>
#include <utility>

namespace pulvinar::operators {

Tracker::Tracker(const FeatureSettings& settings, double reach, bool with_descriptors)
    : settings_(settings), reach_(reach), with_descriptors_(with_descriptors) {}

std::vector<Tracker::Track> Tracker::update(DeviceContext& context, const Picture& picture,
                                            bool cut) {
  using kernels::features::kDescriptorLength, kernels::features::kNoMatch;
  constexpr std::size_t kTrailLength = 8;
  constexpr float kLeastLikeness =
      0.95F;  // Or a corner that fades would pass its id to a neighbour.
  const Size size = picture.format.size;
  const MatchLimits limits{settings_.ratio,
                           static_cast<float>(reach_ * std::max(size.width, size.height)),
                           kLeastLikeness};
  const FeatureSet found = find_features(context, {&picture, 1}, settings_);
  const auto partners = last_ && !cut
                            ? context.download(match_features(context, found, *last_, limits))
                            : std::vector(settings_.count, kNoMatch);
  const std::vector<Corner> corners = context.download(found.corners);
  const auto descriptors =
      with_descriptors_ ? context.download(found.descriptors) : std::vector<float>();

  std::vector<Track> places(corners.size());
  std::vector<Track> present;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (corners[i].scale == 0) continue;
    Track& track = places[i];
    if (partners[i] == kNoMatch) {
      track.id = ++last_id_;
    } else {
      track = std::move(tracks_[partners[i]]);
      if (track.trail.size() == kTrailLength) track.trail.erase(track.trail.begin());
      track.trail.push_back(track.feature.place);
      ++track.age;
    }
    track.feature = to_feature(corners[i]);
    if (with_descriptors_) {
      std::copy_n(&descriptors[i * kDescriptorLength], kDescriptorLength,
                  track.feature.descriptor.begin());
    }
    present.push_back(track);
  }
  last_ = found;
  tracks_ = std::move(places);
  return present;
}

}  // namespace pulvinar::operators
