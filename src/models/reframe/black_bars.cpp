#include "models/reframe/black_bars.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace pulvinar::models {
namespace {

/// The length of the bar at the start of `lit`, or 0 unless a straight edge ends it. In a bar, at
/// most `allowance` of a line is lit.
template <class Lines>
int bar_length(const Lines& lit, double allowance) {
  constexpr int kBlurredEdge = 2;
  const int most = std::ranges::max(lit);
  const auto edge = std::ranges::find_if(lit, [&](int count) { return count > allowance * most; });
  const auto length = static_cast<int>(edge - lit.begin());
  if (length == 0 || lit.end() - edge <= kBlurredEdge || 2 * edge[kBlurredEdge] < most) return 0;
  return length + 1;  // The edge's own line is often half dark.
}

}  // namespace

void BarFinder::add(const Picture& picture) {
  constexpr int kAboveBlack = 10;
  const auto [width, height] = picture.format.size;
  const int darkest_lit = (picture.format.full_range ? 0 : 16) + kAboveBlack;
  columns_.resize(width);
  rows_.resize(height);
  std::vector<int> columns(width);
  for (int y = 0; y < height; ++y) {
    int row = 0;
    for (int x = 0; x < width; ++x) {
      const auto lit = static_cast<int>(picture.luma(x, y) >= darkest_lit);
      columns[x] += lit;
      row += lit;
    }
    rows_[y] = std::max(rows_[y], row);
  }
  for (int x = 0; x < width; ++x) columns_[x] = std::max(columns_[x], columns[x]);
}

Rect BarFinder::content() const {
  constexpr double kNoise = 0.02;
  constexpr double kSubtitles = 0.25;
  constexpr int kAsymmetry = 4;
  const Rect whole{0, 0, static_cast<int>(columns_.size()), static_cast<int>(rows_.size())};
  const int above = bar_length(rows_, kNoise);
  int below = bar_length(std::views::reverse(rows_), kSubtitles);
  if (above == 0 || std::abs(below - above) > kAsymmetry) {  // Only a letterbox holds subtitles.
    below = bar_length(std::views::reverse(rows_), kNoise);
  }
  const auto end = [](int side, int bar) { return bar == 0 ? side : (side - bar) & ~1; };
  const int left = round_up(bar_length(columns_, kNoise), 2);
  const int top = round_up(above, 2);
  const Rect area{left, top,
                  end(whole.width, bar_length(std::views::reverse(columns_), kNoise)) - left,
                  end(whole.height, below) - top};
  const bool is_picture = 4 * area.width > whole.width && 4 * area.height > whole.height;
  return is_picture ? area : whole;
}

}  // namespace pulvinar::models
