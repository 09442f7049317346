#include "models/view/display_gain.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/regions/smoothing.h"
#include "models/view/secondary_peaks.h"

namespace pulvinar::models {
namespace {

/// In a pathway's own units.
struct Floors {
  float noise;       ///< What a still scene reaches by chance.
  float full_scale;  ///< The least that may be shown at full heat.
};

constexpr Floors floors_of(Pathway pathway) {
  if (pathway == Pathway::dynamic_only) return {0.18F, 0.9F};
  return pathway == Pathway::static_only ? Floors{0, 0.5F} : Floors{0, 2};
}

// The model scales each frame by itself, so a frame of mere noise gives a map as strong as any.
// But it is an even one: its peak is about five times its noise, and a real scene's is tens.
constexpr float kBackgroundInNoises = 3;
constexpr float kFullScaleInNoises = 12;
constexpr double kStandoutSeconds = 0.15;

// Full scale is each frame's own level, which cancels the swings of the fused map's scale. Only a
// deeper fall than this, as when all motion stops, is let through, and then fades.
constexpr float kDeepestFall = 0.4F;
constexpr double kLevelSeconds = 0.5;

// Small fluctuations are smoothed slowly. Heat that appears or vanishes is followed quickly, or a
// fast object would leave a trail.
constexpr double kSlowSeconds = 0.15;
constexpr double kFastSeconds = 0.03;
constexpr float kFaintShare = 0.3F;  // Below this, a change counts as a small fluctuation.

/// Keeps a fading cell from becoming a denormal, which is slow.
constexpr float kLeastShare = 1e-6F;

/// Tone curve. Maps are long-tailed energies: the root lifts weak peaks, and the toe hides haze.
float tone(float share) {
  constexpr float kToe = 0.25F;
  return std::clamp((std::sqrt(share) - kToe) / (1 - kToe), 0.0F, 1.0F);
}

}  // namespace

/// A repeated pattern gives a map as even as noise does, but an outlier in it must stay visible.
DisplayGain::Range DisplayGain::range_over_noise(const MapSummary& map, double seconds) {
  const Range usual{kBackgroundInNoises * map.noise, kFullScaleInNoises * map.noise};
  const SecondaryPeaks secondary = map.level < usual.full_scale
                                       ? find_secondary_peaks(map)
                                       : SecondaryPeaks{usual.background, 0};
  standout_ = std::lerp(standout_, secondary.standout, catch_up(seconds, kStandoutSeconds));
  if (standout_ < kLeastShare) standout_ = 0;
  const auto lowered = [&](float from, float to) {
    return std::lerp(from, std::min(from, to), standout_);
  };
  return {lowered(usual.background, secondary.top), lowered(usual.full_scale, map.level)};
}

void DisplayGain::update_shares(const MapSummary& map, double seconds) {
  const Floors floors = floors_of(pathway_);
  const Range over_noise = range_over_noise(map, seconds);
  const float level = std::max({map.level, floors.full_scale, over_noise.full_scale});
  recent_log_level_ =
      std::lerp(recent_log_level_, std::log(level), catch_up(seconds, kLevelSeconds));
  const float full_scale = std::max(level, kDeepestFall * std::exp(recent_log_level_));
  const float background = std::max(floors.noise, over_noise.background);

  const float slow = catch_up(seconds, kSlowSeconds);
  const float quick = catch_up(seconds, kFastSeconds);
  const float gain = map.visibility / (full_scale - background);
  const auto follow = [=](float before, float value) {
    const float now = std::max((value - background) * gain, kLeastShare);
    const float change = std::abs(now - before) / std::max({now, before, kFaintShare});
    const float step = slow + (quick - slow) * change * change * change;
    return before * (1 - step) + now * step;
  };
  // The form for two ranges has two ends to test, and is not vectorised.
  std::vector<float>& shares = shares_.cells;
  std::transform(shares.begin(), shares.end(), map.smooth.cells.begin(), shares.begin(), follow);
  peak_share_ = follow(peak_share_, map.level);
}

Grid DisplayGain::update(const MapSummary& map, double time, bool cut) {
  const bool afresh = cut || shares_.size != map.smooth.size;
  if (afresh) shares_ = Grid(map.smooth.size);
  update_shares(map, afresh ? std::numeric_limits<double>::infinity() : time - time_);
  time_ = time;

  // Smoothing over time spreads a moving thing out, and so dims it. Make up for that, by at most
  // a factor of two for a strong peak, and hardly at all for a weak one, which may be noise.
  const float boost = std::min(peak_share_ / maximum(shares_), 1 + peak_share_);
  Grid heat(shares_.size);
  std::ranges::transform(shares_.cells, heat.cells.begin(),
                         [boost](float share) { return tone(share * boost); });
  return heat;
}

}  // namespace pulvinar::models
