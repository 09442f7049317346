#pragma once

#include "core/parameter.h"
#include "operators/device_context.h"

namespace pulvinar::operators {

inline constexpr std::array kStereoParameters{
    Parameter::integer(
        "max-disparity", {1, kernels::stereo::kMostDisparity}, "63",
        "How far to the left a thing may lie in the right view, in pixels; up to 255"),
};

struct StereoSettings {
  explicit StereoSettings(const ParameterValues& values) : most(values.integer("max-disparity")) {}

  int most;
};

/// The disparity of every pixel of each left view, by semi-global matching. The views are
/// rectified. Throws Error if they differ in size, or are too large.
PlaneBatch<float> find_disparities(DeviceContext& context, Pictures left, Pictures right,
                                   const StereoSettings& settings);

}  // namespace pulvinar::operators
