#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "kernels/scale/chroma_upsampler.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scale/chroma_upsampler_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

// Keys' cubic with a = -0.6, a quarter of the way from the second sample to the third. Rows are
// filtered with 14 bits and keep 7 of them, and columns with 12.
using Taps = std::array<std::int16_t, 4>;
constexpr Taps kAcross{-1382, 14284, 3943, -461};
constexpr Taps kDown{-346, 3572, 985, -115};

// swscale leaves the farthest tap out of the first and the third result.
constexpr Taps kAcrossAtStart{-1345, 13894, 3835, 0};
constexpr Taps kDownAtStart{-336, 3473, 959, 0};

HWY_INLINE int weigh(const Taps& taps, int first, int second, int third, int fourth) {
  return taps[0] * first + taps[1] * second + taps[2] * third + taps[3] * fourth;
}

HWY_INLINE std::uint8_t to_byte(int sum, int bits) {
  return static_cast<std::uint8_t>(std::clamp((sum + (1 << (bits - 1))) >> bits, 0, 255));
}

/// `padded` has two more samples at each end.
void double_row(const std::uint8_t* HWY_RESTRICT padded, int width, std::int16_t* HWY_RESTRICT to) {
  const auto narrow = [](int sum) { return static_cast<std::int16_t>(std::min(sum >> 7, 32767)); };
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    const std::uint8_t* at = padded + x;
    to[2 * x] = narrow(weigh(kAcross, at[3], at[2], at[1], at[0]));
    to[2 * x + 1] = narrow(weigh(kAcross, at[1], at[2], at[3], at[4]));
  }
  to[0] = narrow(weigh(kAcrossAtStart, padded[3], padded[2], padded[1], 0));
  to[2] = narrow(weigh(kAcrossAtStart, padded[4], padded[3], padded[2], 0));
}

void blend_rows(Taps taps, std::array<std::int16_t*, 4> rows, int width,
                std::uint8_t* HWY_RESTRICT to) {
  const auto [first, second, third, fourth] = rows;
  for (int x = 0; x < width; ++x) {
    to[x] = to_byte(weigh(taps, first[x], second[x], third[x], fourth[x]), 19);
  }
}

void upsample(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> target) {
  constexpr int kRows = 4;
  const auto [width, height] = source.size;
  const int wide = target.size.width;
  std::vector<std::uint8_t> padded(width + 4);
  std::vector<std::int16_t> ring(std::size_t{kRows} * wide);
  const auto row = [&, last = height - 1](int y) {
    return &ring[static_cast<std::size_t>(std::clamp(y, 0, last) % kRows) * wide];
  };
  const auto fill_row = [&, count = width](int y) {
    padded[0] = padded[1] = source(0, y);
    std::copy_n(source.row(y), count, &padded[2]);
    padded[count + 2] = padded[count + 3] = source(count - 1, y);
    double_row(padded.data(), count, row(y));
  };
  if (target.size.height == height) {
    for (int y = 0; y < height; ++y) {
      fill_row(y);
      std::transform(row(y), row(y) + wide, target.row(y), [](int sum) { return to_byte(sum, 7); });
    }
    return;
  }
  fill_row(0);
  for (int y = 0; y <= height; ++y) {  // The two rows between y - 1 and y.
    if (y + 1 < height) fill_row(y + 1);
    const std::array down{row(y - 2), row(y - 1), row(y), row(y + 1)};
    const std::array up{down[3], down[2], down[1], down[0]};
    if (y > 0) blend_rows(kDown, down, wide, target.row(2 * y - 1));
    if (y < height) blend_rows(y < 2 ? kDownAtStart : kDown, up, wide, target.row(2 * y));
  }
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {

HWY_EXPORT(upsample);

void upsample_chroma(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> target) {
  HWY_DYNAMIC_DISPATCH(upsample)(source, target);
}

}  // namespace pulvinar::kernels::cpu
#endif
