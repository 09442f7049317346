#pragma once

#include "kernels/sampling.h"
#include "kernels/stereo/paths.h"

/// What comes before and after the paths. A place is a pixel of the target.
namespace pulvinar::kernels::stereo {

/// The padding around the planes that the census and the median read.
inline constexpr int kRim = 2;

constexpr Size with_rim(Size size) {
  return {size.width + 2 * kRim, size.height + 2 * kRim};
}

/// Converts to full-range grey, with padding.
struct Pad {
  static constexpr int kCost = 2;

  ImageView<const std::uint8_t> luma;
  bool full_range;
  ImageView<std::uint8_t> grey;

  constexpr void operator()(int x, int y, int /*layer*/) const {
    const int sample =
        luma(clamp_index(x - kRim, luma.size.width), clamp_index(y - kRim, luma.size.height));
    grey(x, y) = full_range ? sample : std::clamp(((sample - 16) * 298 + 128) >> 8, 0, 255);
  }
};

struct Census {
  static constexpr int kCost = 4;

  Planes<const std::uint8_t> grey;
  Planes<Signature> signatures;

  constexpr void operator()(int x, int y, int layer) const {
    const ImageView<const std::uint8_t> plane = grey[layer];
    const std::uint8_t own = plane(x + kRim, y + kRim);
    Signature signature = own;
    for (int byte = 0; byte < 3; ++byte) {
      std::uint8_t bits = 0;
      for (int bit = 0; bit < 8; ++bit) {
        const int i = 8 * byte + bit + (8 * byte + bit >= 12 ? 1 : 0);  // Skips the pixel itself.
        bits |= plane(x + i % 5, y + i / 5) < own ? 1 << bit : 0;
      }
      signature = signature << 8U | bits;
    }
    signatures[layer](x, y) = signature;
  }
};

/// Gives each pixel of the right view the best key of the left pixels that match it.
struct Claim {
  static constexpr int kCost = 16;

  Planes<const Key> keys;
  int most;
  Planes<Key> claims;

  constexpr void operator()(int x, int y, int layer) const {
    const Key* claimants = &keys[layer](x, y);
    const int count = std::min(most + 1, keys.size.width - x);
    Key best = 0xFFFF;
    Key disparity = 0;
    for (int d = 0; d < count; ++d, ++disparity) {
      const Key key = claimants[d];
      const Key claim = key | -static_cast<Key>(static_cast<Key>(key & 255) != disparity);
      best = claim < best ? claim : best;
    }
    claims[layer](x, y) = best;
  }
};

inline constexpr float kUnknown = 1e9F;

/// The left-right check: a pixel that is not its match's best is occluded, or wrongly matched.
struct Confirm {
  static constexpr int kCost = 2;

  Planes<const Key> keys;
  Planes<const Key> claims;
  Planes<float> disparities;

  constexpr void operator()(int x, int y, int layer) const {
    const int own = keys[layer](x, y) & 255;
    if (own > x) return;
    const int apart = (claims[layer](x - own, y) & 255) - own;
    if (apart < -1 || apart > 1) disparities[layer](x, y) = kUnknown;
  }
};

/// Fills occlusions with the background: the farther of the nearest known pixels in the row.
struct Fill {
  static constexpr int kCost = 3;

  Planes<const float> disparities;
  Planes<float> filled;  ///< With padding.

  constexpr void operator()(int column, int line, int layer) const {
    const Size size = disparities.size;
    const float* row = disparities[layer].row(clamp_index(line - kRim, size.height));
    int left = clamp_index(column - kRim, size.width);
    int right = left;
    while (row[left] == kUnknown && left > 0) --left;
    while (row[right] == kUnknown && right < size.width - 1) ++right;
    const float farther = std::min(row[left], row[right]);
    filled[layer](column, line) = farther == kUnknown ? 0 : farther;
  }
};

/// The median of the medians of five rows of five.
struct Median {
  static constexpr int kCost = 6;

  Planes<const float> filled;
  Planes<float> disparities;

  static constexpr float of_five(float a, float b, float c, float d, float e) {
    const auto low = [](float p, float q) { return p < q ? p : q; };
    const auto high = [](float p, float q) { return p > q ? p : q; };
    const float second = high(low(a, b), low(c, d));
    const float third = low(high(a, b), high(c, d));
    return high(low(second, third), low(high(second, third), e));
  }

  constexpr void operator()(int x, int y, int layer) const {
    const auto of_row = [&](int j) {
      const float* at = &filled[layer](x, y + j);
      return of_five(at[0], at[1], at[2], at[3], at[4]);
    };
    disparities[layer](x, y) = of_five(of_row(0), of_row(1), of_row(2), of_row(3), of_row(4));
  }
};

}  // namespace pulvinar::kernels::stereo
