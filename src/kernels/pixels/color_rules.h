#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/picture.h"
#include "kernels/draw/painter.h"

/// Rules between pictures and planes of floats. A place is a chroma sample with its luma pixels.
/// All its loads come before its stores, or a GPU would wait for each in turn.
namespace pulvinar::kernels {

/// Red, green and blue, from 0 to 1.
using Color = std::array<float, 3>;
using RgbPlanes = std::array<ImageView<float>, 3>;

/// Within 0 and 1. Floats from 0 up are in the same order as their bits, and those below come
/// first.
constexpr float held_as_share(float value) {
  constexpr auto kOne = std::bit_cast<int>(1.0F);
  const auto bits = std::bit_cast<int>(value);
  const int raised = bits > 0 ? bits : 0;
  return std::bit_cast<float>(raised < kOne ? raised : kOne);
}

/// How a format's samples stand for colours.
struct ColorCoding {
  constexpr explicit ColorCoding(const PictureFormat& format)
      : black(format.full_range ? 0 : 16),
        luma_steps(format.full_range ? 255 : 219),
        chroma_steps(format.full_range ? 255 : 224),
        red(luma_shares(format.matrix).red),
        blue(luma_shares(format.matrix).blue),
        green(1 - red - blue) {}

  [[nodiscard]] constexpr Color decode(float luma, float cb, float cr) const {
    const float grey = (luma - black) * (1 / luma_steps);
    const float more_red = (cr - 128) * (2 * (1 - red) / chroma_steps);
    const float more_blue = (cb - 128) * (2 * (1 - blue) / chroma_steps);
    return {grey + more_red, grey - (more_red * (red / green) + more_blue * (blue / green)),
            grey + more_blue};
  }

  [[nodiscard]] constexpr float grey_of(const Color& color) const {
    return red * color[0] + green * color[1] + blue * color[2];
  }

  /// `excess` is a colour's blue or red less its grey, and `share` that channel's in luma.
  [[nodiscard]] constexpr std::uint8_t chroma_of(float excess, float share) const {
    return std::min(static_cast<int>(excess * (chroma_steps / (2 * (1 - share))) + 128.5F), 255);
  }

  float black;
  float luma_steps;
  float chroma_steps;
  float red;
  float blue;
  float green;
};

/// For 4:2:0 of any layout and an odd width. It is not vectorised.
inline constexpr int kAnyStep = 0;

/// One row of each of a picture's planes, and of the planes of floats.
struct PixelRow {
  constexpr PixelRow(const Picture& picture, const RgbPlanes& planes, int y)
      : luma(picture.luma.row(y)),
        red(planes[0].row(y)),
        green(planes[1].row(y)),
        blue(planes[2].row(y)) {}

  std::uint8_t* luma;
  float* red;
  float* green;
  float* blue;
};

/// One row of chroma samples, each of which is `Side` pixels wide and `Step` bytes from the next.
template <int Side, int Step>
struct ChromaRow {
  constexpr ChromaRow(const Picture& picture, const RgbPlanes& planes, int y)
      : upper(picture, planes, y * Side),
        lower(picture, planes, std::min(y * Side + Side, picture.format.size.height) - 1),
        cb(picture.cb.row(y)),
        cr(picture.cr.row(y)),
        step(Step == kAnyStep ? picture.format.chroma_step() : Step),
        last(picture.format.size.width - 1) {}

  /// Calls `work(row, x, i)` for each pixel of a sample. Beyond a border, the last one comes again.
  template <class Work>
  constexpr void for_pixels(std::ptrdiff_t cell, const Work& work) const {
    const std::ptrdiff_t left = cell * Side;
    work(upper, left, 0);
    if constexpr (Side == 2) {
      const std::ptrdiff_t right = Step == kAnyStep && left == last ? left : left + 1;
      work(upper, right, 1);
      work(lower, left, 2);
      work(lower, right, 3);
    }
  }

  PixelRow upper;
  PixelRow lower;
  std::uint8_t* cb;
  std::uint8_t* cr;
  int step;
  int last;
};

template <int Side, int Step>
struct ToRgb {
  static constexpr int kCost = Side * Side;

  Picture picture;
  ColorCoding coding;
  RgbPlanes planes;

  [[nodiscard]] constexpr auto along(int y, int /*layer*/) const {
    return [rows = ChromaRow<Side, Step>(picture, planes, y), code = coding](std::ptrdiff_t cell) {
      const float cb = rows.cb[cell * rows.step];
      const float cr = rows.cr[cell * rows.step];
      std::array<float, Side * Side> lumas{};
      rows.for_pixels(
          cell, [&](const PixelRow& row, std::ptrdiff_t x, int i) { lumas[i] = row.luma[x]; });
      rows.for_pixels(cell, [&](const PixelRow& row, std::ptrdiff_t x, int i) {
        const Color color = code.decode(lumas[i], cb, cr);
        row.red[x] = color[0];
        row.green[x] = color[1];
        row.blue[x] = color[2];
      });
    };
  }
};

/// To packed bytes of red, green and blue. A place is a pixel, which has the nearest chroma sample.
struct PackRgb {
  static constexpr int kCost = 2;

  Picture picture;
  ColorCoding coding;
  ImageView<std::uint8_t> rgb;

  constexpr void operator()(int x, int y, int /*layer*/) const {
    const int shift = picture.format.layout == ChromaLayout::planar_444 ? 0 : 1;
    const int cell = (x >> shift) * picture.format.chroma_step();
    const Color color = coding.decode(picture.luma(x, y), picture.cb(cell, y >> shift),
                                      picture.cr(cell, y >> shift));
    for (int channel = 0; channel < 3; ++channel) {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): never negative.
      rgb(3 * x + channel, y) = static_cast<int>(255 * held_as_share(color[channel]) + 0.5F);
    }
  }
};

/// Each channel is first held within 0 and 1.
template <int Side, int Step>
struct FromRgb {
  static constexpr int kCost = Side * Side;

  Picture picture;
  ColorCoding coding;
  RgbPlanes planes;

  [[nodiscard]] constexpr auto along(int y, int /*layer*/) const {
    return [rows = ChromaRow<Side, Step>(picture, planes, y), code = coding](std::ptrdiff_t cell) {
      float more_blue = 0;
      float more_red = 0;
      std::array<int, Side * Side> lumas{};
      rows.for_pixels(cell, [&](const PixelRow& row, std::ptrdiff_t x, int i) {
        const Color color{held_as_share(row.red[x]), held_as_share(row.green[x]),
                          held_as_share(row.blue[x])};
        const float grey = code.grey_of(color);
        lumas[i] = static_cast<int>(grey * code.luma_steps + (code.black + 0.5F));
        more_red += color[0] - grey;
        more_blue += color[2] - grey;
      });
      rows.for_pixels(
          cell, [&](const PixelRow& row, std::ptrdiff_t x, int i) { row.luma[x] = lumas[i]; });
      rows.cb[cell * rows.step] = code.chroma_of(more_blue / (Side * Side), code.blue);
      rows.cr[cell * rows.step] = code.chroma_of(more_red / (Side * Side), code.red);
    };
  }
};

/// Inks the pixels of a picture where a mask is not 0.
struct Stencil {
  static constexpr int kCost = 4;

  Picture picture;
  ImageView<const std::uint8_t> mask;
  Ink ink;

  constexpr void operator()(int cell_x, int cell_y, int /*layer*/) const {
    const auto blend = [](std::uint8_t& sample, int value, int alpha) {
      sample = (sample * (255 - alpha) + value * alpha + 127) / 255;
    };
    const int side = picture.format.layout == ChromaLayout::planar_444 ? 1 : 2;
    bool inked = false;
    for (int y = cell_y * side; y < std::min((cell_y + 1) * side, mask.size.height); ++y) {
      for (int x = cell_x * side; x < std::min((cell_x + 1) * side, mask.size.width); ++x) {
        if (mask(x, y) == 0) continue;
        blend(picture.luma(x, y), ink.luma, ink.alpha);
        inked = true;
      }
    }
    if (!inked) return;
    blend(picture.cb(cell_x * picture.format.chroma_step(), cell_y), ink.cb, ink.alpha);
    blend(picture.cr(cell_x * picture.format.chroma_step(), cell_y), ink.cr, ink.alpha);
  }
};

}  // namespace pulvinar::kernels
