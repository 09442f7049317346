#pragma once

#include "core/parameter.h"
#include "operators/device_context.h"

namespace pulvinar::operators {

/// No 8-bit picture has a steeper one.
inline constexpr NumberRange kGradientRange{0, 1500};

inline constexpr std::array kEdgeParameters{
    Parameter::number("low", kGradientRange, "40",
                      "An edge goes on where its gradient is above this. A step of one grey level "
                      "is 4, as in OpenCV"),
    Parameter::number("high", kGradientRange, "100",
                      "An edge starts only where its gradient is above this"),
    Parameter::flag("sharp", "Do not blur the picture first"),
};

struct EdgeSettings {
  explicit EdgeSettings(const ParameterValues& values);

  double low;
  double high;
  bool smooth;
};

struct Edges {
  PlaneBatch<std::uint8_t> masks;  ///< 255 on 0.
  PlaneBatch<int> counts;
};

/// Canny's edge detector, on the luma.
Edges find_edges(DeviceContext& context, Pictures pictures, const EdgeSettings& settings);

}  // namespace pulvinar::operators
