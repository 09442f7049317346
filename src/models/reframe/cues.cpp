#include "models/reframe/cues.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pulvinar::models {
namespace {

void normalise(std::vector<float>& shares) {
  const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (float& share : shares) share = total > 0 ? static_cast<float>(share / total) : 0;
}

/// Of a cell of the gaze map. The model is too sure of its peaks on footage that is new to it, so
/// they are tempered. `speed` is in pixels a frame. It saturates, or else a hand would count for
/// more than a face.
float gaze_weight(float density, float speed) {
  constexpr float kTempering = 0.8F;
  constexpr float kNoise = 0.02F;
  constexpr float kSaturation = 0.3F;
  return std::pow(density, kTempering) * std::sqrt(std::min(kSaturation, speed) + kNoise);
}

}  // namespace

Cues attention_cues(const Grid& map, const Grid* speed) {
  const auto [width, height] = map.size;
  Cues cues{std::vector<float>(width), std::vector<float>(height), std::vector<float>(width)};
  std::vector<float> peaks(width);
  float total = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const float value = map.view()(x, y);
      const float weighted = speed != nullptr ? gaze_weight(value, speed->view()(x, y)) : value;
      total += value;
      if (speed != nullptr) cues.speed += value * speed->view()(x, y);
      cues.columns[x] += weighted;
      cues.rows[y] += weighted;
      if (value <= peaks[x]) continue;
      peaks[x] = value;
      cues.peak_rows[x] = (static_cast<float>(y) + 0.5F) / static_cast<float>(height);
    }
  }
  if (total > 0) cues.speed /= total;
  normalise(cues.columns);
  normalise(cues.rows);
  return cues;
}

std::vector<float> prominences(const std::vector<float>& shares, float ripple) {
  constexpr int kReach = 6;
  const auto count = static_cast<int>(shares.size());
  std::vector<float> above(count);
  for (int i = 0; i < count; ++i) {
    float around = 0;
    for (int j = i - kReach; j <= i + kReach; ++j) around += shares[std::clamp(j, 0, count - 1)];
    above[i] =
        std::max(0.0F, shares[i] - around / (2 * kReach + 1) - ripple / static_cast<float>(count));
  }
  return above;
}

}  // namespace pulvinar::models
