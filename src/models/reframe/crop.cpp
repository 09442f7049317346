#include "models/reframe/crop.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace pulvinar::models {
namespace {

using Plane = ImageView<std::uint8_t>;

/// Six bits keep the sums within 16, which makes the loop below cheap to vectorise.
constexpr int kTapBits = 6;
constexpr int kTapSum = 1 << kTapBits;
constexpr int kCubicTaps = 4;

/// Catmull-Rom, over the samples from `first` on.
struct CubicFilter {
  int first;
  std::array<std::int16_t, kCubicTaps> taps;
};

CubicFilter filter_at(double place) {
  const double t = place - std::floor(place);
  const auto fixed = [](double tap) {
    return static_cast<std::int16_t>(std::lround(tap * kTapSum));
  };
  const std::int16_t before = fixed(-t * (1 - t) * (1 - t) / 2);
  const std::int16_t after = fixed(t * (1 + t * (4 - 3 * t)) / 2);
  const std::int16_t last = fixed(-t * t * (1 - t) / 2);
  return {static_cast<int>(std::floor(place)) - 1,
          {before, static_cast<std::int16_t>(kTapSum - before - after - last), after, last}};
}

void blend(std::array<const std::uint8_t*, kCubicTaps> lines,
           std::array<std::int16_t, kCubicTaps> taps, std::uint8_t* __restrict target, int count) {
  for (int i = 0; i < count; ++i) {
    const auto sum =
        static_cast<std::int16_t>(kTapSum / 2 + taps[0] * lines[0][i] + taps[1] * lines[1][i] +
                                  taps[2] * lines[2][i] + taps[3] * lines[3][i]);
    target[i] = static_cast<std::uint8_t>(std::clamp<std::int16_t>(sum >> kTapBits, 0, 255));
  }
}

/// Here and below, `step` is the bytes of a sample: 2 where it is a pair of chroma values.
void slide_down(Plane source, double y, Plane target, int step) {
  const CubicFilter filter = filter_at(y);
  for (int row = 0; row < target.size.height; ++row) {
    const auto line = [&](int tap) {
      return source.row(std::clamp(filter.first + row + tap, 0, source.size.height - 1));
    };
    blend({line(0), line(1), line(2), line(3)}, filter.taps, target.row(row),
          target.size.width * step);
  }
}

void slide_right(Plane source, double x, Plane target, int step) {
  constexpr int kMargin = kCubicTaps / 2;
  const CubicFilter filter = filter_at(x);
  const int bytes = source.size.width * step;
  std::vector<std::uint8_t> padded(bytes + 2 * kMargin * step);
  std::uint8_t* inside = padded.data() + kMargin * step;
  const std::uint8_t* line = inside + filter.first * step;
  for (int row = 0; row < target.size.height; ++row) {
    std::copy_n(source.row(row), bytes, inside);
    for (int i = 0; i < kMargin * step; ++i) {
      padded[i] = inside[i % step];
      inside[bytes + i] = inside[bytes - step + i % step];
    }
    blend({line, line + step, line + 2 * step, line + 3 * step}, filter.taps, target.row(row),
          target.size.width * step);
  }
}

void cut_plane(Plane source, Point corner, double scale, Plane target, int step) {
  if (corner.x > 0) return slide_right(source, corner.x * scale, target, step);
  slide_down(source, corner.y * scale, target, step);
}

}  // namespace

Size crop_size(Size picture, Ratio pixel_aspect, Ratio aspect) {
  const double shape = aspect.value() / pixel_aspect.value();
  const auto even = [](int side) { return std::max(1, side & ~1); };
  const Size most{even(picture.width), even(picture.height)};
  const auto fit = [](double wanted, int side) {
    return static_cast<int>(std::min<double>(side, 2 * std::max(1.0, std::round(wanted / 2))));
  };
  return {fit(most.height * shape, most.width), fit(most.width / shape, most.height)};
}

void cut_out(const Picture& source, Point corner, const Picture& target) {
  const double chroma_scale = source.format.layout == ChromaLayout::planar_444 ? 1 : 0.5;
  const int step = source.format.chroma_step();
  cut_plane(source.luma, corner, 1, target.luma, 1);
  cut_plane(source.cb, corner, chroma_scale, target.cb, step);
  if (step == 1) cut_plane(source.cr, corner, chroma_scale, target.cr, 1);
}

}  // namespace pulvinar::models
