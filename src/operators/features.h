#pragma once

#include <vector>

#include "models/choices.h"
#include "operators/device_context.h"
#include "pulvinar/findings.h"

namespace pulvinar::operators {

using kernels::features::Corner;
using kernels::features::MatchLimits;

inline constexpr std::array kFeatureParameters{
    models::Parameter{"count", "N", "1000", "The most corners in a picture"},
    models::Parameter{"levels", "N", "4", "Sizes at which to look, each 0.71 times the last"},
    models::Parameter{"strength", "X", "1.5",
                      "The least strength of a corner: about its gradient, in grey levels a pixel"},
    models::Parameter{"ratio", "X", "0.8",
                      "A match must be nearer than this share of the distance to the next best"},
};

struct FeatureSettings {
  explicit FeatureSettings(const models::Choices& choices);

  int count;
  int levels;
  float strength;
  float ratio;
};

/// On the device. Each picture has the same number of places, and some hold no corner.
struct FeatureSet {
  PlaneBatch<Corner> corners;     ///< One plane, with a row for each picture.
  PlaneBatch<float> descriptors;  ///< A plane for each picture, with a row for each place.
};

/// Harris's corners at several sizes, with descriptors that turn with them.
FeatureSet find_features(DeviceContext& context, Pictures pictures,
                         const FeatureSettings& settings);

/// For each place of `first`, its partner's among those of the same picture of `second`, or
/// kNoMatch. No two have the same partner.
PlaneBatch<int> match_features(DeviceContext& context, const FeatureSet& first,
                               const FeatureSet& second, MatchLimits limits);

/// With a descriptor of zeros.
Feature to_feature(const Corner& corner);

/// The corners of one picture with their descriptors. These two wait for the device.
std::vector<Feature> list_features(DeviceContext& context, const Picture& picture,
                                   const FeatureSettings& settings);
std::vector<Match> list_matches(DeviceContext& context, const Picture& first, const Picture& second,
                                const FeatureSettings& settings);

}  // namespace pulvinar::operators
