#pragma once

#include <vector>

#include "core/parameter.h"
#include "operators/device_context.h"
#include "pulvinar/findings.h"

namespace pulvinar::operators {

using kernels::features::Corner;
using kernels::features::MatchLimits;

inline constexpr std::array kFeatureParameters{
    Parameter::integer("count", {1, kernels::PeakSearch::kMostPeaks}, "1000",
                       "The most corners in a picture"),
    Parameter::integer("levels", {1, kernels::features::kMostLevels}, "4",
                       "Sizes at which to look, each 0.71 times the last"),
    Parameter::number("strength", {0.01, 100}, "1.5",
                      "The least strength of a corner: about its gradient, in grey levels a pixel"),
    Parameter::number("ratio", {0.1, 1}, "0.8",
                      "A match must be nearer than this share of the distance to the next best"),
};

struct FeatureSettings {
  explicit FeatureSettings(const ParameterValues& values);

  int count;
  int levels;
  float strength;
  float ratio;
};

/// On the device. Each picture has the same number of slots, and some hold no corner.
struct FeatureSet {
  PlaneBatch<Corner> corners;     ///< One plane, with a row for each picture.
  PlaneBatch<float> descriptors;  ///< A plane for each picture, with a row for each slot.
};

/// Harris's corners at several sizes, with rotation-invariant descriptors.
FeatureSet find_features(DeviceContext& context, Pictures pictures,
                         const FeatureSettings& settings);

/// For each slot of `first`, the matching slot among those of the same picture of `second`, or
/// kNoMatch. No slot is matched twice.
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
