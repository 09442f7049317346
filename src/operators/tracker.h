#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "operators/features.h"

/// Follows corners through a video, by finding them anew in each frame and matching them with those
/// of the last. A position is never worked out from the one before, so errors do not add up.
namespace pulvinar::operators {

struct TrackSettings {
  FeatureSettings features;
  double reach;      ///< How far a corner may move in a frame, as a share of the longer side.
  bool descriptors;  ///< Whether they are brought to the host.
};

/// A stream's last frame, on the device: row `picture` of `set`.
struct CornerHistory {
  std::optional<FeatureSet> set;
  int picture = 0;
};

/// One frame's slots, on the host.
struct MatchedCorners {
  std::vector<Corner> corners;
  std::vector<int> partners;  ///< Their slots in the frame before. Empty if there is none.
  std::vector<float> descriptors;
};

/// Enqueues the work for pictures of any streams, each in order, and advances their histories. Once
/// the queue has done it, the result gives each picture's corners, on any thread.
std::function<MatchedCorners(int)> enqueue_matches(DeviceContext& context, Pictures pictures,
                                                   std::span<CornerHistory* const> histories,
                                                   const TrackSettings& settings);

/// Gives one stream's corners their ids.
class Tracker {
 public:
  struct Track {
    static constexpr int kTrailLength = 8;

    std::int64_t id = 0;   ///< From 1; never used twice.
    std::int64_t age = 0;  ///< Earlier frames that it was in.
    int slot = 0;          ///< Among its frame's MatchedCorners.
    Point place{};

    /// Its latest earlier positions, the oldest first.
    [[nodiscard]] std::span<const Point> trail() const {
      return std::span(earlier).last(std::min<std::int64_t>(age, kTrailLength));
    }
    std::array<Point, kTrailLength> earlier{};
  };

  /// Frames must come in order. No id survives a `cut`.
  std::vector<Track> update(const MatchedCorners& found, bool cut);

 private:
  std::vector<Track> tracks_;  ///< By their slots in the last frame.
  std::int64_t last_id_ = 0;
};

}  // namespace pulvinar::operators
