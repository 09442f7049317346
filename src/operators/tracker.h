#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "operators/features.h"

namespace pulvinar::operators {

/// Follows corners through a video, by finding them anew in each frame and matching them with those
/// of the last. A place is never worked out from the one before, so errors do not add up.
class Tracker {
 public:
  struct Track {
    std::int64_t id = 0;         ///< From 1; never used twice.
    Feature feature{};           ///< With its descriptor only if those are asked for.
    std::vector<Point> trail{};  ///< Its latest earlier places, the oldest first.
    std::int64_t age = 0;        ///< Earlier frames that it was in.
  };

  /// `reach` is how far a corner may move in a frame, as a share of the longer side.
  Tracker(const FeatureSettings& settings, double reach, bool with_descriptors);

  /// The pictures have one format. It waits for the device.
  std::vector<Track> update(DeviceContext& context, const Picture& picture, bool cut);

 private:
  FeatureSettings settings_;
  double reach_;
  bool with_descriptors_;
  std::optional<FeatureSet> last_;
  std::vector<Track> tracks_;  ///< By their places in `last_`.
  std::int64_t last_id_ = 0;
};

}  // namespace pulvinar::operators
