#pragma once

#include <array>
#include <cstdint>

#include "core/picture.h"
#include "kernels/sampling.h"

/// Rules over the samples of one channel of Y'CbCr.
namespace pulvinar::kernels {

/// One channel of a picture, among whatever else its plane holds.
struct Samples {
  ImageView<std::uint8_t> plane;  ///< Its size is in samples.
  int step = 1;                   ///< Bytes from one to the next.
  bool is_wide = false;           ///< Each has 16 bits, with the low byte first.

  [[nodiscard]] constexpr std::uint8_t* at(int x, int y) const { return plane.row(y) + x * step; }

  /// In 8 bits.
  [[nodiscard]] constexpr int level(int x, int y) const {
    const std::uint8_t* sample = at(x, y);
    return is_wide ? std::min(sample[1] + sample[0] / 128, 255) : sample[0];
  }
};

/// Y', Cb and Cr.
constexpr std::array<Samples, 3> samples_of(const Picture& picture) {
  const int step = picture.format.chroma_step();
  return {{{picture.luma}, {picture.cb, step}, {picture.cr, step}}};
}

/// A place is a sample of the target. With `doubles`, each of the source's serves for two.
struct UnpackSamples {
  static constexpr int kCost = 1;

  Samples source;
  Samples target;
  bool doubles = false;

  constexpr void operator()(int x, int y, int /*layer*/) const {
    *target.at(x, y) = static_cast<std::uint8_t>(source.level(doubles ? x / 2 : x, y));
  }
};

/// The reverse. A sample whose level is still that of `original` keeps all its bits.
struct PackSamples {
  static constexpr int kCost = 1;

  Samples source;
  Samples original;
  Samples target;
  bool halves = false;

  constexpr void operator()(int x, int y, int /*layer*/) const {
    const int level = halves ? (source.level(2 * x, y) +
                                source.level(clamp_index(2 * x + 1, source.plane.size.width), y)) /
                                   2
                             : source.level(x, y);
    const std::uint8_t* before = original.at(x, y);
    const bool kept = level == original.level(x, y);
    std::uint8_t* sample = target.at(x, y);
    if (target.is_wide) *sample++ = kept ? *before++ : 0;
    *sample = kept ? *before : static_cast<std::uint8_t>(level);
  }
};

/// A place is a cell of `means`, which divides `source` evenly.
struct AverageCells {
  static constexpr int kSamplesAlong = 12;
  static constexpr int kCost = kSamplesAlong * kSamplesAlong;

  Samples source;
  ImageView<float> means;

  constexpr void operator()(int x, int y, int /*layer*/) const {
    const auto position = [](int cell, int sample, int cells, int length) {
      return (2 * (cell * kSamplesAlong + sample) + 1) * length / (2 * kSamplesAlong * cells);
    };
    int sum = 0;
    for (int down = 0; down < kSamplesAlong; ++down) {
      const int row = position(y, down, means.size.height, source.plane.size.height);
      for (int across = 0; across < kSamplesAlong; ++across) {
        sum += source.level(position(x, across, means.size.width, source.plane.size.width), row);
      }
    }
    means(x, y) = static_cast<float>(sum) / kCost;
  }
};

/// The mean Y', Cb and Cr of each picture's horizontal bands. x is a channel and a band, and y a
/// picture.
struct AverageBands {
  static constexpr int kBands = 6;
  static constexpr int kCost = AverageCells::kCost;

  const Picture* pictures;
  float* means;

  constexpr void operator()(int x, int y, int /*layer*/) const {
    const ImageView<float> bands{means + (3 * y + x / kBands) * kBands, {1, kBands}, 1};
    AverageCells{samples_of(pictures[y])[x / kBands], bands}(0, x % kBands, 0);
  }
};

/// A bilinear enlargement of `means`. A place is a sample of the target.
struct SpreadCells {
  static constexpr int kCost = 4;

  ImageView<const float> means;
  Samples target;

  constexpr void operator()(int x, int y, int /*layer*/) const {
    const Size size = target.plane.size;
    const float level = sample_bilinear(means, (x + 0.5F) * means.size.width / size.width - 0.5F,
                                        (y + 0.5F) * means.size.height / size.height - 0.5F);
    *target.at(x, y) = static_cast<std::uint8_t>(level);
  }
};

}  // namespace pulvinar::kernels
