#pragma once

#include "kernels/sampling.h"

/// Rules that fill and reshape planes of floats. A place is a pixel of the target.
namespace pulvinar::kernels {

struct Ramp {
  static constexpr int kCost = 1;

  Planes<float> target;
  float origin = 0;
  Point slope{};

  constexpr void operator()(int x, int y, int layer) const {
    target[layer](x, y) = origin + slope.x * x + slope.y * y;
  }
};

/// Where the centre of pixel `index` of `pixels` lies among `cells` that cover the same length.
constexpr Between among_cells(int index, int pixels, int cells) {
  return {(index + 0.5F) * cells / pixels - 0.5F, cells};
}

/// With StretchColumns after it, this is a bilinear enlargement.
struct StretchRows {
  static constexpr int kCost = 4;

  ImageView<const float> source;
  ImageView<float> target;

  constexpr void operator()(int x, int y, int /*layer*/) const {
    const Between column = among_cells(x, target.size.width, source.size.width);
    target(x, y) = mix(source(column.before, y), source(column.after, y), column.share);
  }
};

struct StretchColumns {
  static constexpr int kCost = 1;

  ImageView<const float> source;
  ImageView<float> target;

  [[nodiscard]] constexpr auto along(int y, int /*layer*/) const {
    const Between row = among_cells(y, target.size.height, source.size.height);
    return [above = source.row(row.before), below = source.row(row.after), share = row.share,
            out = target.row(y)](int x) { out[x] = mix(above[x], below[x], share); };
  }
};

struct Transpose {
  static constexpr int kCost = 2;

  Planes<const float> source;
  Planes<float> target;

  constexpr void operator()(int x, int y, int layer) const {
    target[layer](x, y) = source[layer](y, x);
  }
};

}  // namespace pulvinar::kernels
