#pragma once

#include <cmath>

#include "kernels/pixels/color_rules.h"
#include "kernels/portable.h"
#include "kernels/projective/matrix.h"
#include "kernels/sampling.h"

/// A mosaic is four planes: weighted sums of red, green and blue, and the sum of the weights.
namespace pulvinar::kernels {

/// A place is a pixel of the part of the mosaic that starts at `left` and `top`.
struct AddToMosaic {
  static constexpr int kCost = 16;

  RgbPlanes source;
  projective::Matrix<float> to_source;  ///< From a pixel's indices in the mosaic.
  Planes<float> mosaic;
  int left = 0;
  int top = 0;

  PULVINAR_PORTABLE void operator()(int column, int row, int /*layer*/) const {
    const int x = left + column;
    const int y = top + row;
    const auto [u, v, depth] = to_source.map(x, y);
    const Size size = source[0].size;
    const float across = std::min(u + 0.5F, size.width - 0.5F - u) / size.width;
    const float down = std::min(v + 0.5F, size.height - 0.5F - v) / size.height;
    const bool inside = depth > 0 && across > 0 && down > 0;
    if (!inside) return;
    // A steep weight keeps seams narrow, so that moving objects do not appear twice.
    const float inwardness = 4 * across * down;
    const float weight = inwardness * std::exp2(40 * inwardness);
    for (int channel = 0; channel < 3; ++channel) {
      mosaic[channel](x, y) += weight * sample_bilinear(source[channel], u, v);
    }
    mosaic[3](x, y) += weight;
  }
};

/// Turns the sums into colours, and leaves black what nothing covers.
struct FinishMosaic {
  static constexpr int kCost = 3;

  Planes<float> mosaic;

  constexpr void operator()(int x, int y, int /*layer*/) const {
    const float gain = 1 / (mosaic[3](x, y) + 1e-30F);
    for (int channel = 0; channel < 3; ++channel) mosaic[channel](x, y) *= gain;
  }
};

}  // namespace pulvinar::kernels
