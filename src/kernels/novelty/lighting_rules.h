#pragma once

#include <cmath>

#include "kernels/novelty/alignment_rules.h"

/// Finds the tone curve and the change of colour that turn the background into the frame.
namespace pulvinar::kernels::novelty {

/// Statistics are taken at this many places, whatever the grid.
inline constexpr int kSamplesAcross = 48;
inline constexpr int kSamples = kSamplesAcross * kSamplesAcross;

constexpr int sample_position(int sample, int cells) {
  return (2 * sample + 1) * cells / (2 * kSamplesAcross);
}

/// A channel of the background, in the frame's light.
PULVINAR_PORTABLE inline float relit(const Lighting& lighting, int channel, float value) {
  if (channel > 0) {
    return lighting.color_gain[channel - 1] * value + lighting.color_offset[channel - 1];
  }
  const float position = limited(value, 0, 255) * (1.0F / kToneBinWidth);
  const int bin = static_cast<int>(position);
  const float offset =
      mix(lighting.offsets[bin], lighting.offsets[bin + 1], position - static_cast<float>(bin));
  return limited(value + offset, 0, 255);
}

/// Histograms of the change of luma, and sums for a line through the colours.
struct SampleLighting {
  const Frame& frame;

  PULVINAR_PORTABLE void operator()(Place at) const {
    const int x = sample_position(at.x, frame.grid.width);
    const int y = sample_position(at.y, frame.grid.height);
    const int cell = frame.index(x, y);
    if (frame.state(kHeldSeconds)[cell] > 0 ||
        in_view(frame.grid, frame.findings().shift, x, y) == 0) {
      return;
    }
    Sums& sums = frame.sums();
    const float luma = frame.state(kBackground)[cell];
    const int level = clamp_index(rounded(luma), 256);
    const int bin = level / kToneBinWidth;
    const int difference = rounded((frame.work(kObserved)[cell] - luma) / 2) + kDifferenceBins / 2;
    add_to(sums.differences[bin][clamp_index(difference, kDifferenceBins)], 1);
    add_to(sums.samples[bin], 1);
    add_to(sums.levels[bin], level);

    // The line is not robust, so a cell that has plainly changed is left out of it.
    constexpr float kPlainChange = 25;
    const float expected = relit(frame.scene().expected, 0, luma);
    if (std::abs(frame.work(kObserved)[cell] - expected) > kPlainChange) return;
    add_to(sums.color_samples, 1);
    for (int i = 0; i < 2; ++i) {
      const int background = rounded(frame.state(kBackground + 1 + i)[cell]);
      const int observed = rounded(frame.work(kObserved + 1 + i)[cell]);
      add_to(sums.color[i].background, background);
      add_to(sums.color[i].observed, observed);
      add_to(sums.color[i].squares, background * background);
      add_to(sums.color[i].products, background * observed);
    }
  }
};

/// The quartiles of a histogram of `total` counts, in bins from its start.
template <std::size_t Bins>
constexpr std::array<float, 3> quartiles(const std::array<int, Bins>& counts, int total) {
  std::array<float, 3> found{};
  int below = 0;
  for (std::size_t bin = 0; bin < Bins; ++bin) {
    const int count = counts[bin];
    if (count == 0) continue;
    for (int i = 0; i < 3; ++i) {
      const int missing = (i + 1) * total - 4 * below;
      if (missing <= 0 || missing > 4 * count) continue;
      found[i] =
          static_cast<float>(bin) + static_cast<float>(missing) / static_cast<float>(4 * count);
    }
    below += count;
  }
  return found;
}

/// One place for each bin. A bin whose cells disagree, as under a new thing, weighs little.
struct FindTonePoints {
  static constexpr bool kReadsOnlySums = true;

  const Frame& frame;

  PULVINAR_PORTABLE void operator()(Place at) const {
    constexpr float kUsualRange = 6;
    const Sums& sums = frame.sums();
    const auto count = static_cast<float>(sums.samples[at.x]);
    const auto [low, median, high] = quartiles(sums.differences[at.x], sums.samples[at.x]);
    const float range = 2 * (high - low) / kUsualRange;
    frame.findings().tones[at.x] = {static_cast<float>(sums.levels[at.x]) / greater(count, 1),
                                    2 * median - (kDifferenceBins + 1),
                                    count / (1 + range * range)};
  }
};

/// A local linear regression at each edge of the bins. The first two places also fit the colours.
struct FitLighting {
  static constexpr bool kReadsOnlySums = true;

  const Frame& frame;

  PULVINAR_PORTABLE void operator()(Place at) const {
    Findings& findings = frame.findings();
    findings.lighting.offsets[at.x] = offset_at(static_cast<float>(at.x * kToneBinWidth));
    if (at.x >= 2) return;

    constexpr float kPlainVariance = 1;  // A grey background says nothing of the gain.
    const ColorSums& sums = frame.sums().color[at.x];
    const float count = greater(static_cast<float>(frame.sums().color_samples), 1);
    const auto mean = [&](int sum) { return static_cast<float>(sum) / count; };
    const float background = mean(sums.background);
    const float gain = (mean(sums.products) - background * mean(sums.observed) + kPlainVariance) /
                       (mean(sums.squares) - background * background + kPlainVariance);
    findings.lighting.color_gain[at.x] = gain;
    findings.lighting.color_offset[at.x] = mean(sums.observed) - gain * background;
  }

  /// How far a bin's tone is from where it was.
  [[nodiscard]] PULVINAR_PORTABLE float surprise(const TonePoint& point) const {
    return point.level + point.offset - relit(frame.scene().expected, 0, point.level);
  }

  /// If only rare tones change, as when the one dark thing leaves, that is not the light.
  [[nodiscard]] PULVINAR_PORTABLE bool is_light_steady() const {
    constexpr float kSteady = 3;  // Grey levels.
    int all = 0;
    int steady = 0;
    for (int bin = 0; bin < kToneBins; ++bin) {
      const int count = frame.sums().samples[bin];
      all += count;
      steady += std::abs(surprise(frame.findings().tones[bin])) < kSteady ? count : 0;
    }
    return 5 * steady > 4 * all;
  }

  [[nodiscard]] PULVINAR_PORTABLE float offset_at(float level) const {
    constexpr float kSudden = 12;
    constexpr float kBandwidth = 20;  // Grey levels.
    constexpr float kPlainVariance = 30;
    const bool steady = is_light_steady();
    float total = 1e-9F;
    float distance = 0;
    float offset = 0;
    float squares = 0;
    float products = 0;
    for (TonePoint point : frame.findings().tones) {
      if (steady && std::abs(surprise(point)) > kSudden) point.offset -= surprise(point);
      const float away = point.level - level;
      const float falloff = 1 + away * away / (kBandwidth * kBandwidth);
      const float weight = point.weight / (falloff * falloff);
      total += weight;
      distance += weight * away;
      offset += weight * point.offset;
      squares += weight * away * away;
      products += weight * away * point.offset;
    }
    distance /= total;
    offset /= total;
    const float slope = (products / total - distance * offset) /
                        (squares / total - distance * distance + kPlainVariance);
    return offset - slope * distance;
  }
};

}  // namespace pulvinar::kernels::novelty
