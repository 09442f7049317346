#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/picture.h"
#include "kernels/draw/painter.h"

/// Rules between pictures and planes of floats. A place is a chroma sample with its luma pixels.
namespace pulvinar::kernels {

/// Red, green and blue, from 0 to 1.
using Color = std::array<float, 3>;
using RgbPlanes = std::array<ImageView<float>, 3>;

constexpr float held_within(float value, float least, float most) {
  const float raised = value > least ? value : least;
  return raised < most ? raised : most;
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

/// A chroma sample is `Side` luma pixels wide, and `Step` bytes from the next.
template <int Side, int Step>
struct ChromaCells {
  Picture picture;

  [[nodiscard]] constexpr int byte_of(int cell) const {
    return cell * (Step == kAnyStep ? picture.format.chroma_step() : Step);
  }
  [[nodiscard]] constexpr int column(int cell, int i) const {
    const int x = cell * Side + i;
    return Step == kAnyStep ? std::min(x, picture.format.size.width - 1) : x;
  }
  [[nodiscard]] constexpr int row(int cell, int j) const {
    return std::min(cell * Side + j, picture.format.size.height - 1);
  }
};

template <int Side, int Step>
struct ToRgb : ChromaCells<Side, Step> {
  static constexpr int kCost = Side * Side;

  ColorCoding coding;
  RgbPlanes planes;

  constexpr void operator()(int cell_x, int cell_y, int /*layer*/) const {
    const float cb = this->picture.cb(this->byte_of(cell_x), cell_y);
    const float cr = this->picture.cr(this->byte_of(cell_x), cell_y);
    for (int j = 0; j < Side; ++j) {
      for (int i = 0; i < Side; ++i) {
        const int x = this->column(cell_x, i);
        const int y = this->row(cell_y, j);
        const Color color = coding.decode(this->picture.luma(x, y), cb, cr);
        for (int channel = 0; channel < 3; ++channel) planes[channel](x, y) = color[channel];
      }
    }
  }
};

/// Each channel is first held within 0 and 1.
template <int Side, int Step>
struct FromRgb : ChromaCells<Side, Step> {
  static constexpr int kCost = Side * Side;

  ColorCoding coding;
  RgbPlanes planes;

  constexpr void operator()(int cell_x, int cell_y, int /*layer*/) const {
    float more_blue = 0;
    float more_red = 0;
    for (int j = 0; j < Side; ++j) {
      for (int i = 0; i < Side; ++i) {
        const int x = this->column(cell_x, i);
        const int y = this->row(cell_y, j);
        const Color color{held_within(planes[0](x, y), 0, 1), held_within(planes[1](x, y), 0, 1),
                          held_within(planes[2](x, y), 0, 1)};
        const float grey = coding.grey_of(color);
        this->picture.luma(x, y) =
            static_cast<int>(grey * coding.luma_steps + (coding.black + 0.5F));
        more_red += color[0] - grey;
        more_blue += color[2] - grey;
      }
    }
    constexpr float kShare = 1.0F / (Side * Side);
    this->picture.cb(this->byte_of(cell_x), cell_y) =
        coding.chroma_of(more_blue * kShare, coding.blue);
    this->picture.cr(this->byte_of(cell_x), cell_y) =
        coding.chroma_of(more_red * kShare, coding.red);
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
