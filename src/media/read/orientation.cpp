#include "media/read/orientation.h"

#include <algorithm>
#include <cmath>

namespace pulvinar::media {
namespace {

/// Tiles keep the rows that a transposition walks across in the cache.
template <class Sample>
void turn_plane(ImageView<Sample> source, Orientation orientation, ImageView<Sample> target,
                int step) {
  constexpr int kTile = 32;
  const auto [width, height] = target.size;
  std::ptrdiff_t along_x = orientation.transpose ? source.stride : step;
  std::ptrdiff_t along_y = orientation.transpose ? step : source.stride;
  const Sample* corner = source.data + (orientation.flip_x ? (width - 1) * along_x : 0) +
                         (orientation.flip_y ? (height - 1) * along_y : 0);
  if (orientation.flip_x) along_x = -along_x;
  if (orientation.flip_y) along_y = -along_y;

  for (int top = 0; top < height; top += kTile) {
    for (int left = 0; left < width; left += kTile) {
      const int right = std::min(left + kTile, width);
      for (int y = top; y < std::min(top + kTile, height); ++y) {
        const Sample* from = corner + y * along_y;
        Sample* to = target.row(y);
        for (int x = left; x < right; ++x) to[x * step] = from[x * along_x];
      }
    }
  }
}

}  // namespace

Orientation orientation_of(const std::int32_t* matrix) {
  if (matrix == nullptr) return {};
  // The stored point (p, q) is shown at (a p + c q, b p + d q).
  const double a = matrix[0];
  const double b = matrix[1];
  const double c = matrix[3];
  const double d = matrix[4];
  if (std::abs(b) + std::abs(c) > std::abs(a) + std::abs(d)) return {true, c < 0, b < 0};
  return {false, a < 0, d < 0};
}

std::array<std::int32_t, 9> display_matrix_of(Orientation orientation) {
  constexpr std::int32_t kOne = 1 << 16;
  constexpr std::int32_t kOneInLastColumn = 1 << 30;
  const std::int32_t x = orientation.flip_x ? -kOne : kOne;
  const std::int32_t y = orientation.flip_y ? -kOne : kOne;
  if (orientation.transpose) return {0, y, 0, x, 0, 0, 0, 0, kOneInLastColumn};
  return {x, 0, 0, 0, y, 0, 0, 0, kOneInLastColumn};
}

void turn_upright(const Picture& stored, Orientation orientation, const Picture& upright) {
  turn_plane(stored.luma, orientation, upright.luma, 1);
  turn_plane(stored.cb, orientation, upright.cb, stored.format.chroma_step());
  turn_plane(stored.cr, orientation, upright.cr, stored.format.chroma_step());
}

void turn_upright(const DeepPicture& stored, Orientation orientation, const DeepPicture& upright) {
  for (std::size_t plane = 0; plane < stored.planes.size(); ++plane) {
    turn_plane(stored.planes[plane], orientation, upright.planes[plane], 1);
  }
}

}  // namespace pulvinar::media
