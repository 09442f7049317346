#pragma once

#include "models/choices.h"
#include "operators/device_context.h"

namespace pulvinar::operators {

inline constexpr std::array kEdgeParameters{
    models::Parameter{"low", "X", "40",
                      "An edge goes on where its gradient is above this. A step of one grey level "
                      "is 4, as in OpenCV"},
    models::Parameter{"high", "X", "100", "An edge starts only where its gradient is above this"},
    models::Parameter{"sharp", "", "", "Do not blur the picture first"},
};

struct EdgeSettings {
  explicit EdgeSettings(const models::Choices& choices);

  double low;
  double high;
  bool smooth;
};

struct Edges {
  PlaneBatch<std::uint8_t> masks;  ///< 255 on 0.
  PlaneBatch<int> counts;
};

/// Canny's, of the luma.
Edges find_edges(DeviceContext& context, Pictures pictures, const EdgeSettings& settings);

}  // namespace pulvinar::operators
