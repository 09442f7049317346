#include "models/reframe/content.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace pulvinar::models {
namespace {

/// The share of a side that holds all but the outermost of `counts`.
double spread(const std::vector<int>& counts) {
  constexpr double kOutermost = 0.02;
  std::vector<int> sums(counts.size());
  std::partial_sum(counts.begin(), counts.end(), sums.begin());
  const auto first = std::ranges::upper_bound(sums, kOutermost * sums.back());
  const auto last = std::ranges::lower_bound(sums, (1 - kOutermost) * sums.back());
  return static_cast<double>(last - first + 1) / static_cast<double>(sums.size());
}

/// The length of the longest series of light, sharp strokes that lie close together.
int longest_lettering(std::span<const float> row) {
  constexpr float kLight = 210;
  constexpr float kContrast = 35;
  constexpr int kEdge = 2;  // Pixels, in which a stroke must give way to its background.
  constexpr int kFewestStrokes = 7;
  const auto width = static_cast<int>(row.size());
  const int widest_stroke = width / 10;
  const int widest_gap = width / 16;
  int longest = 0;
  int strokes = 0;
  int series_start = 0;
  int series_end = 0;
  for (int end = kEdge; end < width - kEdge; ++end) {
    const int start = end;
    while (end < width - kEdge && row[end] >= kLight) ++end;
    if (end == start || end - start > widest_stroke) continue;
    const float background = std::max(std::ranges::min(row.subspan(start - kEdge, kEdge)),
                                      std::ranges::min(row.subspan(end, kEdge)));
    if (std::ranges::max(row.subspan(start, end - start)) < background + kContrast) continue;
    if (strokes == 0 || start - series_end > widest_gap) {
      strokes = 0;
      series_start = start;
    }
    series_end = end;
    if (++strokes >= kFewestStrokes) longest = std::max(longest, series_end - series_start);
  }
  return longest;
}

bool has_lettering_wider_than(ImageView<const float> luma, double share) {
  constexpr int kFewestRows = 3;
  int rows = 0;
  for (int y = 0; y < luma.size.height && rows < kFewestRows; ++y) {
    const std::span row(luma.row(y), luma.size.width);
    rows = longest_lettering(row) > share * luma.size.width ? rows + 1 : 0;
  }
  return rows == kFewestRows;
}

/// `across` and `down` are the shares of the sides that a crop holds.
Content classify_by_edges(ImageView<const float> luma, double across, double down) {
  constexpr float kFlatStep = 2;  // In grey levels, from one pixel to the next.
  constexpr float kSharpStep = 16;
  constexpr double kMostUneven = 0.4;  // These two are shares of all pixels...
  constexpr double kMostBlank = 0.001;
  constexpr double kLeastSharp = 0.5;  // ...and these of the uneven ones.
  constexpr double kLeastUnclear = 0.25;
  std::vector<int> sharp_columns(luma.size.width);
  std::vector<int> sharp_rows(luma.size.height);
  int uneven = 0;
  for (int y = 1; y < luma.size.height; ++y) {
    for (int x = 1; x < luma.size.width; ++x) {
      const float step =
          std::max(std::abs(luma(x, y) - luma(x - 1, y)), std::abs(luma(x, y) - luma(x, y - 1)));
      uneven += static_cast<int>(step > kFlatStep);
      sharp_columns[x] += static_cast<int>(step >= kSharpStep);
      sharp_rows[y] += static_cast<int>(step >= kSharpStep);
    }
  }
  const auto pixels = static_cast<double>(luma.size.area());
  if (uneven <= kMostBlank * pixels) return Content::neutral;
  const int sharp = std::reduce(sharp_rows.begin(), sharp_rows.end());
  if (uneven > kMostUneven * pixels || sharp < kLeastUnclear * uneven) return Content::footage;
  if (sharp < kLeastSharp * uneven) return Content::unclear;
  const bool fits = spread(sharp_columns) <= across && spread(sharp_rows) <= down;
  return fits ? Content::neutral : Content::wide_graphics;
}

}  // namespace

Content classify_content(ImageView<const float> luma, const CropGeometry& geometry) {
  const auto& [picture, area, crop, stacks] = geometry;
  const int left = ceil_div(area.x * luma.size.width, picture.width);
  const int top = ceil_div(area.y * luma.size.height, picture.height);
  const Size size{(area.x + area.width) * luma.size.width / picture.width - left,
                  (area.y + area.height) * luma.size.height / picture.height - top};
  if (size.width < 1 || size.height < 1) return Content::neutral;
  const ImageView<const float> inside{&luma(left, top), size, luma.stride};
  const double across = 1.0 * crop.width / area.width;
  if (has_lettering_wider_than(inside, across)) return Content::wide_graphics;
  return classify_by_edges(inside, across, 1.0 * crop.height / area.height);
}

}  // namespace pulvinar::models
