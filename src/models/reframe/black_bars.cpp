#include "models/reframe/black_bars.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace pulvinar::models {
namespace {

/// The first of `counts` that is over `most`, and the end of the last. They are equal if none is.
std::pair<int, int> extent_over(const std::vector<int>& counts, double most) {
  const auto is_over = [&](int count) { return count > most; };
  const auto first = std::ranges::find_if(counts, is_over);
  const auto end = std::find_if(counts.rbegin(), std::make_reverse_iterator(first), is_over).base();
  return {first - counts.begin(), end - counts.begin()};
}

}  // namespace

void BarFinder::add(const Picture& picture) {
  constexpr int kAboveBlack = 10;
  constexpr double kLitInBar = 0.02;        // Of a column: noise, or a small logo.
  constexpr double kLitInSubtitles = 0.25;  // Of a row.
  size_ = picture.format.size;
  const int darkest_lit = (picture.format.full_range ? 0 : 16) + kAboveBlack;
  std::vector<int> columns(size_.width);
  std::vector<int> rows(size_.height);
  for (int y = 0; y < size_.height; ++y) {
    for (int x = 0; x < size_.width; ++x) {
      const auto lit = static_cast<int>(picture.luma(x, y) >= darkest_lit);
      columns[x] += lit;
      rows[y] += lit;
    }
  }
  auto [left, right] = extent_over(columns, kLitInBar * size_.height);
  auto [top, bottom] = extent_over(rows, kLitInSubtitles * (right - left));
  if (left == right || top == bottom) return;
  if (lit_) {
    right = std::max(right, lit_->x + lit_->width);
    bottom = std::max(bottom, lit_->y + lit_->height);
    left = std::min(left, lit_->x);
    top = std::min(top, lit_->y);
  }
  lit_ = Rect{left, top, right - left, bottom - top};
}

Rect BarFinder::content() const {
  const Rect whole{0, 0, size_.width, size_.height};
  if (!lit_) return whole;
  // A bar's edge is often blurred, so one more pixel goes with it.
  const auto start = [](int first) { return first == 0 ? 0 : round_up(first + 1, 2); };
  const auto end = [](int last, int side) { return last == side ? side : (last - 1) & ~1; };
  const int left = start(lit_->x);
  const int top = start(lit_->y);
  const Rect area{left, top, end(lit_->x + lit_->width, size_.width) - left,
                  end(lit_->y + lit_->height, size_.height) - top};
  const bool is_picture = 4 * area.width > size_.width && 4 * area.height > size_.height;
  return is_picture ? area : whole;
}

}  // namespace pulvinar::models
