#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <vector>

#include "kernels/cpu/parallel.h"
#include "kernels/scale/resample_rule.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scale/resample_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr int kTapGroup = 4;

/// Those of each of the target's samples, which sum to one. Zeros fill the last group.
struct Weights {
  Weights(const ResampleAxis& axis, int length)
      : taps(round_up(axis.taps(), kTapGroup)), values(static_cast<std::size_t>(taps) * length) {
    for (int index = 0; index < length; ++index) {
      const int first = firsts.emplace_back(axis.first(index));
      const std::span own(&values[static_cast<std::size_t>(taps) * index], taps);
      for (int tap = 0; tap < taps; ++tap) own[tap] = axis.weight(index, first + tap);
      const float total = std::reduce(own.begin(), own.end());
      for (float& weight : own) weight /= total;
    }
  }

  [[nodiscard]] const float* of(int index) const {
    return &values[static_cast<std::size_t>(taps) * index];
  }

  int taps;
  std::vector<float> values;
  std::vector<int> firsts;
};

template <int kStep, class Sample>
void add_row(const Sample* HWY_RESTRICT row, float weight, int count, float* HWY_RESTRICT sums) {
  for (std::ptrdiff_t x = 0; x < count; ++x) sums[x] += weight * row[x * kStep];
}

template <int kStep, class Sample>
void store_row(const float* HWY_RESTRICT values, int count, Sample* HWY_RESTRICT row) {
  for (std::ptrdiff_t x = 0; x < count; ++x)
    row[x * kStep] = Resample<Sample>::to_sample(values[x]);
}

/// `sums` starts at the first sample's first tap.
void filter_row(const float* sums, const Weights& across, std::span<float> values) {
  const hn::CappedTag<float, kTapGroup> d;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  for (int x = 0; x < std::ssize(values); ++x) {
    const float* samples = sums + across.firsts[x] - across.firsts[0];
    const float* weights = across.of(x);
    auto sum = hn::Zero(d);
    for (int tap = 0; tap < across.taps; tap += lanes) {
      sum = hn::MulAdd(hn::LoadU(d, samples + tap), hn::LoadU(d, weights + tap), sum);
    }
    values[x] = hn::GetLane(hn::SumOfLanes(d, sum));
  }
}

/// The same without scaling, where all samples have the same weights.
void shift_row(const float* HWY_RESTRICT sums, const float* weights, int count,
               float* HWY_RESTRICT values) {
  const std::array taps{weights[0], weights[1], weights[2], weights[3]};
  for (int x = 0; x < count; ++x) {
    values[x] =
        taps[0] * sums[x] + taps[1] * sums[x + 1] + taps[2] * sums[x + 2] + taps[3] * sums[x + 3];
  }
}

template <class Sample>
void resample_rows(const Resample<Sample>& rule, const Weights& across, const Weights& down,
                   int first_row, int end_row) {
  const Size from = rule.source.plane.size;
  const int width = rule.target.plane.size.width;
  const int start = across.firsts.front();
  // One more, for rounding.
  std::vector<float> sums(across.firsts.back() + across.taps + 1 - start);
  std::vector<float> values(width);
  const int left = clamp_index(start, from.width);
  const int count = std::min(start + static_cast<int>(sums.size()), from.width) - left;
  float* const inside = sums.data() + std::max(left - start, 0);
  const bool only_shifts = rule.across.pitch == 1 && rule.across.blur == 1;

  for (int y = first_row; y < end_row; ++y) {
    std::fill_n(inside, count, 0.0F);
    for (int tap = 0; tap < down.taps; ++tap) {
      const float weight = down.of(y)[tap];
      if (weight == 0) continue;
      const Sample* row = &rule.source.at(left, clamp_index(down.firsts[y] + tap, from.height));
      (rule.source.step == 1 ? add_row<1, Sample> : add_row<2, Sample>)(row, weight, count, inside);
    }
    std::fill(sums.data(), inside, inside[0]);
    std::fill(inside + count, sums.data() + sums.size(), inside[count - 1]);
    if (only_shifts) {
      shift_row(sums.data(), across.of(0), width, values.data());
    } else {
      filter_row(sums.data(), across, values);
    }
    (rule.target.step == 1 ? store_row<1, Sample> : store_row<2, Sample>)(values.data(), width,
                                                                          rule.target.plane.row(y));
    if (rule.dims_above == rule.kLargest) continue;
    for (int x = 0; x < width; ++x) rule.target.at(x, y) = rule.dimmed(rule.target.at(x, y));
  }
}

template <class Sample>
void resample_component(const Resample<Sample>& rule) {
  const Size size = rule.target.plane.size;
  const Weights across(rule.across, size.width);
  const Weights down(rule.down, size.height);
  for_each_range(size.height, size.width,
                 [&](int first, int end) { resample_rows(rule, across, down, first, end); });
}

void resample_narrow(const Resample<std::uint8_t>& rule) {
  resample_component(rule);
}

void resample_deep(const Resample<std::uint16_t>& rule) {
  resample_component(rule);
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(resample_narrow);
HWY_EXPORT(resample_deep);

}  // namespace

void resample(const Resampling<std::uint8_t>& rules) {
  for (const auto& rule : rules) HWY_DYNAMIC_DISPATCH(resample_narrow)(rule);
}

void resample(const Resampling<std::uint16_t>& rules) {
  for (const auto& rule : rules) HWY_DYNAMIC_DISPATCH(resample_deep)(rule);
}

}  // namespace pulvinar::kernels::cpu
#endif
