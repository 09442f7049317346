#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "kernels/scale/chroma_upsampler.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scale/chroma_upsampler_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Keys' cubic with a = -0.6, a quarter of the way from the second sample to the third. Rows are
// filtered with 14 bits and keep 7 of them, and columns with 12.
using Taps = std::array<std::int16_t, 4>;
constexpr Taps kAcross{-1382, 14284, 3943, -461};
constexpr Taps kDown{-346, 3572, 985, -115};

// swscale leaves the farthest tap out of the first and the third result.
constexpr Taps kAcrossAtStart{-1345, 13894, 3835, 0};
constexpr Taps kDownAtStart{-336, 3473, 959, 0};

constexpr int kAcrossShift = 7;
constexpr int kDownShift = 19;
constexpr int kDownRounding = 1 << (kDownShift - 1);

using Lines = std::array<const std::int16_t*, 4>;

HWY_INLINE int weigh(const Taps& taps, const Lines& lines, std::ptrdiff_t x) {
  return taps[0] * lines[0][x] + taps[1] * lines[1][x] + taps[2] * lines[2][x] +
         taps[3] * lines[3][x];
}

HWY_INLINE std::uint8_t to_byte(int sum, int bits) {
  return static_cast<std::uint8_t>(std::clamp((sum + (1 << (bits - 1))) >> bits, 0, 255));
}

#if HWY_TARGET != HWY_SCALAR
using Shorts = hn::ScalableTag<std::int16_t>;
constexpr Shorts kShorts;

/// As `weigh`, for a vector. The compiler would not find the instruction that multiplies and adds
/// pairs, which makes this twice as fast.
template <int kShift>
HWY_INLINE auto weigh_vector(const Taps& taps, const Lines& lines, std::ptrdiff_t x, int rounding) {
  const hn::RepartitionToWide<Shorts> ints;
  auto lower = hn::Zero(ints);
  auto upper = hn::Zero(ints);
  auto lower_rest = hn::Zero(ints);
  auto upper_rest = hn::Zero(ints);
  for (int tap = 0; tap < 4; tap += 2) {
    const auto first = hn::LoadU(kShorts, lines[tap] + x);
    const auto second = hn::LoadU(kShorts, lines[tap + 1] + x);
    const auto weights =
        hn::InterleaveLower(kShorts, hn::Set(kShorts, taps[tap]), hn::Set(kShorts, taps[tap + 1]));
    lower = hn::ReorderWidenMulAccumulate(ints, hn::InterleaveLower(kShorts, first, second),
                                          weights, lower, lower_rest);
    upper = hn::ReorderWidenMulAccumulate(ints, hn::InterleaveUpper(kShorts, first, second),
                                          weights, upper, upper_rest);
  }
  const auto half = hn::Set(ints, rounding);
  return hn::ReorderDemote2To(
      kShorts, hn::ShiftRight<kShift>(hn::Add(hn::RearrangeToOddPlusEven(lower, lower_rest), half)),
      hn::ShiftRight<kShift>(hn::Add(hn::RearrangeToOddPlusEven(upper, upper_rest), half)));
}
#endif

/// `padded` has two more samples at each end.
void double_row(const std::int16_t* padded, int width, std::int16_t* HWY_RESTRICT to) {
  const auto narrow = [](int sum) {
    return static_cast<std::int16_t>(std::min(sum >> kAcrossShift, 32767));
  };
  const Lines before{padded + 3, padded + 2, padded + 1, padded};
  const Lines after{padded + 1, padded + 2, padded + 3, padded + 4};
  std::ptrdiff_t x = 0;
#if HWY_TARGET != HWY_SCALAR
  for (const auto lanes = static_cast<int>(hn::Lanes(kShorts)); x + lanes <= width; x += lanes) {
    hn::StoreInterleaved2(weigh_vector<kAcrossShift>(kAcross, before, x, 0),
                          weigh_vector<kAcrossShift>(kAcross, after, x, 0), kShorts, to + 2 * x);
  }
#endif
  for (; x < width; ++x) {
    to[2 * x] = narrow(weigh(kAcross, before, x));
    to[2 * x + 1] = narrow(weigh(kAcross, after, x));
  }
  to[0] = narrow(weigh(kAcrossAtStart, before, 0));
  to[2] = narrow(weigh(kAcrossAtStart, before, 1));
}

void blend_rows(Taps taps, Lines rows, int width, std::uint8_t* HWY_RESTRICT to) {
  std::ptrdiff_t x = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::Rebind<std::uint8_t, Shorts> bytes;
  for (const auto lanes = static_cast<int>(hn::Lanes(kShorts)); x + lanes <= width; x += lanes) {
    hn::StoreU(hn::DemoteTo(bytes, weigh_vector<kDownShift>(taps, rows, x, kDownRounding)), bytes,
               to + x);
  }
#endif
  for (; x < width; ++x) to[x] = to_byte(weigh(taps, rows, x), kDownShift);
}

void upsample(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> target,
              const std::vector<bool>& wanted) {
  constexpr int kRows = 4;
  const auto [width, height] = source.size;
  const int wide = target.size.width;
  std::vector<std::int16_t> padded(width + 4);
  std::vector<std::int16_t> ring(std::size_t{kRows} * wide);
  std::array<int, kRows> held{-1, -1, -1, -1};
  const auto doubled = [&, count = width, last = height - 1](int y) {
    y = std::clamp(y, 0, last);
    std::int16_t* row = &ring[static_cast<std::size_t>(y % kRows) * wide];
    if (std::exchange(held[y % kRows], y) == y) return row;
    padded[0] = padded[1] = source(0, y);
    std::copy_n(source.row(y), count, &padded[2]);
    padded[count + 2] = padded[count + 3] = source(count - 1, y);
    double_row(padded.data(), count, row);
    return row;
  };
  for (int y = 0; y < target.size.height; ++y) {
    if (!wanted.empty() && !wanted[y]) continue;
    if (target.size.height == height) {
      const std::int16_t* row = doubled(y);
      std::transform(row, row + wide, target.row(y),
                     [](int sum) { return to_byte(sum, kAcrossShift); });
      continue;
    }
    const int nearest = y / 2;
    const int onward = y % 2 == 0 ? -1 : 1;
    const Lines lines{doubled(nearest - onward), doubled(nearest), doubled(nearest + onward),
                      doubled(nearest + 2 * onward)};
    blend_rows(y == 0 || y == 2 ? kDownAtStart : kDown, lines, wide, target.row(y));
  }
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {

HWY_EXPORT(upsample);

void upsample_chroma(ImageView<const std::uint8_t> source, ImageView<std::uint8_t> target,
                     const std::vector<bool>& wanted) {
  HWY_DYNAMIC_DISPATCH(upsample)(source, target, wanted);
}

}  // namespace pulvinar::kernels::cpu
#endif
