#include "operators/pen.h"

#include <algorithm>
#include <cmath>

namespace pulvinar::operators {

Pen::Pen(std::vector<kernels::Mark>& marks, const PictureFormat& format, models::Rgb color)
    : marks_(marks),
      ink_(models::to_ink(color, 1, format)),
      weight_(1 + std::min(format.size.width, format.size.height) / 600) {}

// Each run of pixels in one row or column is one mark.
void Pen::line(Point from, Point to) {
  const bool steep = std::abs(to.y - from.y) > std::abs(to.x - from.x);
  if (steep) {
    std::swap(from.x, from.y);
    std::swap(to.x, to.y);
  }
  if (from.x > to.x) std::swap(from, to);
  const float slope = to.x > from.x ? (to.y - from.y) / (to.x - from.x) : 0;
  const auto row_at = [&](int x) {
    return static_cast<int>(std::lround(from.y + slope * (x + 0.5F - from.x) - weight_ / 2.0F));
  };
  const int end = static_cast<int>(std::floor(to.x)) + 1;
  for (int x = static_cast<int>(std::floor(from.x)), length = 0; x < end; x += length) {
    const int y = row_at(x);
    length = 1;
    while (x + length < end && row_at(x + length) == y) ++length;
    marks_.push_back({steep ? Rect{y, x, weight_, length} : Rect{x, y, length, weight_}, ink_});
  }
}

void Pen::ring(Point centre, float size) {
  const int inner = static_cast<int>(std::lround(3 * size)) * weight_;
  const int side = inner + 2 * weight_;
  const int left = static_cast<int>(std::lround(centre.x - side / 2.0F));
  const int top = static_cast<int>(std::lround(centre.y - side / 2.0F));
  for (const int across : {0, side - weight_}) {
    marks_.push_back({{left, top + across, side, weight_}, ink_});
    marks_.push_back({{left + across, top + weight_, weight_, inner}, ink_});
  }
}

}  // namespace pulvinar::operators
