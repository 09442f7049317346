#include "models/view/secondary_peaks.h"

#include <algorithm>
#include <functional>
#include <vector>

namespace pulvinar::models {
namespace {

constexpr int kComparedPeaks = 13;
constexpr int kOwnRadius = 10;  // Cells. Nearer peaks may be parts of the greatest.
constexpr float kHighestTop = 0.85F;
constexpr float kLeastSpread = 0.04F;

// The main peak's lead over the secondary ones, in units of their spread. Noise seldom reaches the
// first.
constexpr float kChanceLead = 2;
constexpr float kSureLead = 3;

std::vector<float> distant_peaks(const Grid& grid) {
  const ImageView<const float> cells = grid.view();
  const auto [width, height] = grid.size;
  const auto greatest = static_cast<int>(std::ranges::max_element(grid.cells) - grid.cells.begin());
  std::vector<float> peaks;
  for (int y = 1; y < height - 1; ++y) {
    for (int x = 1; x < width - 1; ++x) {
      const float value = cells(x, y);
      if (value <= std::max(cells(x - 1, y), cells(x, y - 1))) continue;
      if (value < std::max(cells(x + 1, y), cells(x, y + 1))) continue;
      const int dx = x - greatest % width;
      const int dy = y - greatest / width;
      if (dx * dx + dy * dy > kOwnRadius * kOwnRadius) peaks.push_back(value);
    }
  }
  return peaks;
}

}  // namespace

SecondaryPeaks find_secondary_peaks(const MapSummary& map) {
  std::vector<float> peaks = distant_peaks(map.smooth);
  if (std::ssize(peaks) < kComparedPeaks) return {kHighestTop * map.level, 0};
  std::partial_sort(peaks.begin(), peaks.begin() + kComparedPeaks, peaks.end(), std::greater());
  const float spread = peaks[0] - peaks[kComparedPeaks - 1] + kLeastSpread * map.level;
  const float lead = (map.level - peaks[0]) / spread;
  return {std::min(peaks[0], kHighestTop * map.level),
          std::clamp((lead - kChanceLead) / (kSureLead - kChanceLead), 0.0F, 1.0F)};
}

}  // namespace pulvinar::models
