#include "operators/tracker.h"

#include <algorithm>
#include <utility>

namespace pulvinar::operators {
namespace {

using kernels::features::kDescriptorLength;

/// For each picture of `found`, the corners of the frame before it; its own if there is none.
FeatureSet gather_earlier(DeviceContext& context, const FeatureSet& found,
                          std::span<CornerHistory* const> histories,
                          std::vector<bool>& has_earlier) {
  const auto [slots, count] = found.corners.size();
  FeatureSet earlier{context.take<Corner>({slots, count}),
                     context.take<float>(found.descriptors.size(), count)};
  for (int index = 0; index < count; ++index) {
    const CornerHistory own{found, index};
    has_earlier.push_back(histories[index]->set.has_value());
    const CornerHistory& last = has_earlier.back() ? *histories[index] : own;
    context.queue().copy(earlier.corners[0].row(index), last.set->corners[0].row(last.picture),
                         sizeof(Corner) * slots);
    context.queue().copy(earlier.descriptors[index].data, last.set->descriptors[last.picture].data,
                         sizeof(float) * slots * kDescriptorLength);
    *histories[index] = own;
  }
  return earlier;
}

template <class T>
std::vector<T> row_values(const T* first, std::ptrdiff_t count) {
  return {first, first + count};
}

}  // namespace

std::function<MatchedCorners(int)> enqueue_matches(DeviceContext& context, Pictures pictures,
                                                   std::span<CornerHistory* const> histories,
                                                   const TrackSettings& settings) {
  constexpr float kLeastLikeness = 0.95F;  // Or a fading corner would pass its id to a neighbour.
  const Size size = pictures[0].format.size;
  const MatchLimits limits{settings.features.ratio,
                           static_cast<float>(settings.reach * std::max(size.width, size.height)),
                           kLeastLikeness};
  const FeatureSet found = find_features(context, pictures, settings.features);
  std::vector<bool> has_earlier;
  const FeatureSet earlier = gather_earlier(context, found, histories, has_earlier);
  const bool matches = std::ranges::count(has_earlier, true) > 0;

  return [has_earlier, slots = settings.features.count,
          partners = matches ? context.fetch(match_features(context, found, earlier, limits))
                             : PlaneBatch<int>(),
          corners = context.fetch(found.corners),
          descriptors = settings.descriptors ? context.fetch(found.descriptors)
                                             : PlaneBatch<float>()](int index) {
    MatchedCorners own{row_values(corners[0].row(index), slots), {}, {}};
    if (has_earlier[index]) own.partners = row_values(partners[0].row(index), slots);
    if (descriptors.count() > 0) {
      own.descriptors = row_values(descriptors[index].data, descriptors.size().area());
    }
    return own;
  };
}

std::vector<Tracker::Track> Tracker::update(const MatchedCorners& found, bool cut) {
  using kernels::features::kNoMatch;
  const bool follows = !cut && !found.partners.empty() && !tracks_.empty();
  std::vector<Track> slots(found.corners.size());
  std::vector<Track> present;
  present.reserve(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    if (found.corners[i].scale == 0) continue;
    Track& track = slots[i];
    // The last frame may since have been analysed on another device, with other slots filled.
    const int partner = follows ? found.partners[i] : kNoMatch;
    if (partner == kNoMatch || tracks_[partner].id == 0) {
      track.id = ++last_id_;
    } else {
      track = tracks_[partner];
      std::shift_left(track.earlier.begin(), track.earlier.end(), 1);
      track.earlier.back() = track.place;
      ++track.age;
    }
    track.slot = static_cast<int>(i);
    track.place = found.corners[i].place;
    present.push_back(track);
  }
  tracks_ = std::move(slots);
  return present;
}

}  // namespace pulvinar::operators
