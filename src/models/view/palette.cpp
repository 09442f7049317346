#include "models/view/palette.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace pulvinar::models {
namespace {

// The path through Oklab.
constexpr double kColdLightness = 0.36;
constexpr double kHotLightness = 0.95;
constexpr double kColdHueDegrees = 275;
constexpr double kHotHueDegrees = 360 + 105;
constexpr double kMostChroma = 0.19;

/// Heat at which the overlay reaches its full opacity.
constexpr double kOpaqueHeat = 0.6;

/// Linear sRGB, by the matrices that define Oklab (Ottosson, 2020).
Rgb from_oklab(double lightness, double chroma, double hue) {
  const double a = chroma * std::cos(hue);
  const double b = chroma * std::sin(hue);
  const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  return {4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s,
          -1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s,
          -0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s};
}

bool in_gamut(Rgb color) {
  const auto [least, most] = std::minmax({color.red, color.green, color.blue});
  return least >= 0 && most <= 1;
}

double encode(double linear) {
  return linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
}

/// The shares of the primaries in luma.
Rgb luma_weights(ColorMatrix matrix) {
  const auto [red, blue] = luma_shares(matrix);
  return {red, 1 - red - blue, blue};
}

std::uint8_t to_byte(double value) {
  return static_cast<std::uint8_t>(std::clamp(std::lround(value), 0L, 255L));
}

double heat_of(int knot) {
  return static_cast<double>(knot) / (kernels::kPaletteKnots - 1);
}

}  // namespace

kernels::Ink to_ink(Rgb color, double alpha, const PictureFormat& format) {
  const Rgb weights = luma_weights(format.matrix);
  const double luma =
      weights.red * color.red + weights.green * color.green + weights.blue * color.blue;
  const double cb = (color.blue - luma) / (2 * (1 - weights.blue));
  const double cr = (color.red - luma) / (2 * (1 - weights.red));
  const double chroma_range = format.full_range ? 255 : 224;
  return {to_byte(format.full_range ? 255 * luma : 16 + 219 * luma),
          to_byte(128 + chroma_range * cb), to_byte(128 + chroma_range * cr), to_byte(255 * alpha)};
}

Rgb heat_color(double heat) {
  const double lightness = std::lerp(kColdLightness, kHotLightness, heat);
  const double hue = std::lerp(kColdHueDegrees, kHotHueDegrees, heat) * std::numbers::pi / 180;
  double chroma = kMostChroma;
  while (!in_gamut(from_oklab(lightness, chroma, hue))) chroma *= 0.99;
  const Rgb linear = from_oklab(lightness, chroma, hue);
  return {encode(linear.red), encode(linear.green), encode(linear.blue)};
}

kernels::Palette heat_palette(const PictureFormat& format, double opacity) {
  kernels::Palette palette;
  for (int knot = 0; knot < kernels::kPaletteKnots; ++knot) {
    const double ramp = std::min(heat_of(knot) / kOpaqueHeat, 1.0);
    const double eased = ramp * ramp * (3 - 2 * ramp);
    palette[knot] = to_ink(heat_color(heat_of(knot)), opacity * eased, format);
  }
  return palette;
}

kernels::Palette grey_palette(const PictureFormat& format) {
  kernels::Palette palette;
  for (int knot = 0; knot < kernels::kPaletteKnots; ++knot) {
    palette[knot] = to_ink(kWhite, heat_of(knot), format);
  }
  return palette;
}

}  // namespace pulvinar::models
