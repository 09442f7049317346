#pragma once

#include <array>
#include <cmath>

#include "kernels/summary/summary.h"

/// What the back ends of the summary's kernels share.
namespace pulvinar::kernels::summary {

inline constexpr float kLargestValue = 1e30F;

/// The pixel at which a cell starts.
constexpr int cell_edge(int cell, int cells, int pixels) {
  return (cell * pixels + cells / 2) / cells;
}

/// A NaN must not get in, as the display's gain would remember it.
constexpr float cell_mean(float sum, int pixels) {
  return sum > 0 ? std::min(sum / static_cast<float>(pixels), float{kLargestValue}) : 0;
}

inline constexpr int kBlurRadius = 6;
inline constexpr int kBlurTaps = 2 * kBlurRadius + 1;

/// Close to a Gaussian of sigma 1.7 cells. The edge cells are repeated.
constexpr float blur_weight(int tap) {
  constexpr std::array<float, kBlurTaps> kBinomial{1,   12,  66,  220, 495, 792, 924,
                                                   792, 495, 220, 66,  12,  1};
  return kBinomial[tap] / 4096;
}

/// Cells from the middle of a feature to its surround.
inline constexpr int kSurround = 4;

/// A smaller grid counts as having contrast.
constexpr bool has_surrounds(Size grid) {
  return std::min(grid.width, grid.height) > 2 * kSurround;
}

/// Gradients count for nothing.
constexpr float feature_at(ImageView<const float> cells, int x, int y) {
  const float surround = cells(x - kSurround, y) + cells(x + kSurround, y) +
                         cells(x, y - kSurround) + cells(x, y + kSurround);
  return std::abs(cells(x, y) - surround / 4);
}

// Blurring wipes out a fine pattern, so that is sampled in the luma. It is far stronger than a
// sensor's noise.
inline constexpr int kPatternStep = 5;
inline constexpr int kPatternReach = 2;

constexpr Size pattern_samples(Size luma) {
  const auto along = [](int side) { return ceil_div(side - kPatternReach, kPatternStep); };
  return {along(luma.width), along(luma.height)};
}

constexpr float pattern_at(ImageView<const float> luma, int column, int row) {
  const int x = kPatternReach + column * kPatternStep;
  const int y = kPatternReach + row * kPatternStep;
  return std::max(std::abs(luma(x, y) - luma(x - kPatternReach, y)),
                  std::abs(luma(x, y) - luma(x, y - kPatternReach)));
}

constexpr float contrast(float strongest_feature, float mean_pattern) {
  constexpr float kLevelsPerFeature = 8;
  return std::max(strongest_feature, mean_pattern / kLevelsPerFeature);
}

}  // namespace pulvinar::kernels::summary
