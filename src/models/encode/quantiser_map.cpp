#include "models/encode/quantiser_map.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "models/regions/smoothing.h"

namespace pulvinar::models {
namespace {

/// The squared error doubles every three steps.
constexpr float kStepsPerDoubling = 3;

/// A floor on the attention of every cell, which bounds the loss of quality where the model is
/// wrong.
constexpr float kStrayAttention = 0.3F;

/// The time constant of smoothing: gaze lags a change, and flickering quality attracts it.
constexpr double kSteadyingSeconds = 0.3;

/// With a mean of 1. A map that shows nothing is even.
Grid relative_to_chance(Grid map) {
  const double mean = std::accumulate(map.cells.begin(), map.cells.end(), 0.0) /
                      static_cast<double>(map.size.area());
  for (float& cell : map.cells) cell = mean > 0 ? static_cast<float>(cell / mean) : 1;
  return map;
}

}  // namespace

Grid QuantiserMap::update(const Grid& map, double time, bool cut) {
  const Grid latest = relative_to_chance(map);
  if (cut || attention_.size != latest.size) attention_ = latest;
  const float share = catch_up(time - std::exchange(time_, time), kSteadyingSeconds);
  std::ranges::transform(attention_.cells, latest.cells, attention_.cells.begin(),
                         [&](float old, float now) { return old + share * (now - old); });

  Grid offsets(map.size);
  std::ranges::transform(attention_.cells, offsets.cells.begin(), [&](float attention) {
    return -strength_ * kStepsPerDoubling * std::log2(attention + kStrayAttention);
  });
  const double attended = std::inner_product(offsets.cells.begin(), offsets.cells.end(),
                                             attention_.cells.begin(), 0.0) /
                          static_cast<double>(map.size.area());
  for (float& offset : offsets.cells) offset -= static_cast<float>(attended);
  return offsets;
}

}  // namespace pulvinar::models
