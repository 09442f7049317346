#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/picture.h"
#include "kernels/scale/area_axis.h"

/// What the back ends share: which samples make a crop's pixel, and what colour they come to.
namespace pulvinar::kernels::crop {

/// The samples of one axis that make one pixel. Lengths are whole numbers, in units of a picture's
/// pixel over twice the crop's side. For sides of up to 16384 they fit an int.
class Tent {
 public:
  /// The window spans `length` of the picture's pixels from `start`, and becomes `side` pixels.
  /// The plane has `samples`, one for each `subsampling` pixels.
  constexpr Tent(int pixel, int start, int length, int side, int subsampling, int samples)
      : pitch_(2 * subsampling * side),
        radius_(std::max(pitch_, 2 * length)),
        centre_(2 * start * side + (2 * pixel + 1) * length - pitch_ / 2),
        samples_(samples) {}

  /// There is at least one sample. Those beyond the picture are left out.
  [[nodiscard]] constexpr int first() const {
    return centre_ < radius_ ? 0 : (centre_ - radius_) / pitch_ + 1;
  }
  [[nodiscard]] constexpr int end() const {
    return std::min(ceil_div(centre_ + radius_, pitch_), samples_);
  }

  /// Above 0 from `first` to `end`. The weights do not sum to one.
  [[nodiscard]] constexpr float weight(int sample) const {
    const int offset = sample * pitch_ - centre_;
    return static_cast<float>(radius_ - (offset < 0 ? -offset : offset));
  }

 private:
  int pitch_;
  int radius_;
  int centre_;  ///< From the centre of the first sample.
  int samples_;
};

/// Luma, Cb or Cr of a picture, as it is seen through a window.
struct Channel {
  constexpr Channel(const Picture& picture, int index, Rect through, Size crop_size)
      : plane(index == 0 ? picture.luma : (index == 1 ? picture.cb : picture.cr)),
        samples(index == 0 ? picture.format.size : picture.format.chroma_size()),
        step(index == 0 ? 1 : picture.format.chroma_step()),
        subsampling(index == 0 || picture.format.layout == ChromaLayout::planar_444 ? 1 : 2),
        window(through),
        size(crop_size) {}

  [[nodiscard]] constexpr Tent columns(int x) const {
    return {x, window.x, window.width, size.width, subsampling, samples.width};
  }
  [[nodiscard]] constexpr Tent rows(int y) const {
    return {y, window.y, window.height, size.height, subsampling, samples.height};
  }

  ImageView<std::uint8_t> plane;
  Size samples;
  int step;
  int subsampling;
  Rect window;
  Size size;
};

constexpr std::uint8_t to_level(float value) {
  const auto halves = static_cast<int>(2 * value);
  return static_cast<std::uint8_t>(std::clamp((halves + 1) / 2, 0, 255));
}

using Levels = std::array<std::uint8_t, 3>;

constexpr float to_grey(const PictureFormat& format, float luma) {
  const LumaRange range = luma_range(format);
  return (luma - range.black) * range.gain;
}

constexpr Levels to_rgb(const PictureFormat& format, float luma, float cb, float cr) {
  const float grey = to_grey(format, luma);
  const bool bt601 = format.matrix == ColorMatrix::bt601;
  const bool bt709 = format.matrix == ColorMatrix::bt709;
  const float red_share = bt601 ? 0.299F : (bt709 ? 0.2126F : 0.2627F);
  const float blue_share = bt601 ? 0.114F : (bt709 ? 0.0722F : 0.0593F);
  const float chroma_gain = format.full_range ? 2 : 2 * 255.0F / 224;
  const float red = (cr - 128) * chroma_gain * (1 - red_share);
  const float blue = (cb - 128) * chroma_gain * (1 - blue_share);
  const float green = -(red_share * red + blue_share * blue) / (1 - red_share - blue_share);
  return {to_level(grey + red), to_level(grey + green), to_level(grey + blue)};
}

/// Stores one pixel of a crop of one plane or three. A grey one ignores `cb` and `cr`.
constexpr void store_pixel(const PictureFormat& format, float luma, float cb, float cr,
                           Planes<std::uint8_t> crop, int x, int y) {
  if (crop.count == 1) {
    crop[0](x, y) = to_level(to_grey(format, luma));
    return;
  }
  const Levels rgb = to_rgb(format, luma, cb, cr);
  for (int plane = 0; plane < 3; ++plane) crop[plane](x, y) = rgb[plane];
}

}  // namespace pulvinar::kernels::crop
