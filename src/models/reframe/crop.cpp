#include "models/reframe/crop.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace pulvinar::models {
namespace {

/// Six bits keep the sums of bytes within 16, which makes the loop below cheap to vectorise.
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

template <class Sample>
void blend(std::array<const Sample*, kCubicTaps> lines, std::array<std::int16_t, kCubicTaps> taps,
           Sample* __restrict target, int count) {
  using Sum = std::conditional_t<sizeof(Sample) == 1, std::int16_t, int>;
  constexpr Sum kLargest = sizeof(Sample) == 1 ? 255 : DeepPicture::kLargestSample;
  for (int i = 0; i < count; ++i) {
    const auto sum = static_cast<Sum>(kTapSum / 2 + taps[0] * lines[0][i] + taps[1] * lines[1][i] +
                                      taps[2] * lines[2][i] + taps[3] * lines[3][i]);
    target[i] = static_cast<Sample>(std::clamp<Sum>(sum >> kTapBits, 0, kLargest));
  }
}

/// Here and below, `step` is the values of a pixel: 2 where it is a pair of chroma values.
template <class Sample>
void slide_down(ImageView<Sample> source, double y, ImageView<Sample> target, int step) {
  const CubicFilter filter = filter_at(y);
  for (int row = 0; row < target.size.height; ++row) {
    const auto line = [&](int tap) {
      return source.row(std::clamp(filter.first + row + tap, 0, source.size.height - 1));
    };
    blend<Sample>({line(0), line(1), line(2), line(3)}, filter.taps, target.row(row),
                  target.size.width * step);
  }
}

template <class Sample>
void slide_right(ImageView<Sample> source, double x, ImageView<Sample> target, int step) {
  constexpr int kMargin = kCubicTaps / 2;
  const CubicFilter filter = filter_at(x);
  const int values = source.size.width * step;
  std::vector<Sample> padded(values + 2 * kMargin * step);
  Sample* inside = padded.data() + kMargin * step;
  const Sample* line = inside + filter.first * step;
  for (int row = 0; row < target.size.height; ++row) {
    std::copy_n(source.row(row), values, inside);
    for (int i = 0; i < kMargin * step; ++i) {
      padded[i] = inside[i % step];
      inside[values + i] = inside[values - step + i % step];
    }
    blend<Sample>({line, line + step, line + 2 * step, line + 3 * step}, filter.taps,
                  target.row(row), target.size.width * step);
  }
}

template <class Sample>
void cut_plane(ImageView<Sample> source, Point corner, double scale, ImageView<Sample> target,
               int step) {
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

void cut_out(const DeepPicture& source, Point corner, const DeepPicture& target) {
  for (std::size_t plane = 0; plane < source.planes.size(); ++plane) {
    cut_plane(source.planes[plane], corner, plane == 0 ? 1 : 0.5, target.planes[plane], 1);
  }
}

}  // namespace pulvinar::models
