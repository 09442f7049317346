#include "operators/edges.h"

#include <fmt/core.h>

#include "core/error.h"

namespace pulvinar::operators {

EdgeSettings::EdgeSettings(const ParameterValues& values)
    : low(values.number("low")), high(values.number("high")), smooth(!values.flag("sharp")) {
  if (low > high) {
    throw UsageError(fmt::format("--low: {} is above high, which is {}; give both", low, high));
  }
}

Edges find_edges(DeviceContext& context, Pictures pictures, const EdgeSettings& settings) {
  const PictureFormat& format = pictures[0].format;
  const auto strength = [&](double gradient) {
    const double steps = format.full_range ? gradient : gradient * 219 / 255;
    return static_cast<int>(steps * steps);
  };
  const auto count = static_cast<int>(pictures.size());
  Edges edges{context.take<std::uint8_t>(format.size, count), context.take<int>({1, 1}, count)};
  context.kernels().trace_edges(context.space(), pictures,
                                {strength(settings.low), strength(settings.high), settings.smooth},
                                edges.masks.view(), edges.counts.data());
  return edges;
}

}  // namespace pulvinar::operators
