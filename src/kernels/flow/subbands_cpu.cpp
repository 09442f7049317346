#include "kernels/cpu/parallel.h"
#include "kernels/flow/steps_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/flow/subbands_cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

using flow::kAxisFrequencies;
using flow::kGaborRadius;

/// The pass down gives a cosine row for each frequency, and a sine row for each but zero.
constexpr int kPartials = 2 * kAxisFrequencies - 1;

constexpr int cosine_row(int frequency) {
  return frequency;
}

constexpr int sine_row(int frequency) {
  return kAxisFrequencies - 1 + frequency;
}

/// The first subband point is one step left of the image, and its filter reaches further still.
constexpr int kLead = kFlowGridStep + kGaborRadius;
static_assert(kFlowGridStep == 4 && kLead % kFlowGridStep == 0);

void filter_down(const flow::GaborTaps& taps, ImageView<const float> image, int centre,
                 const float* zeros, ImageView<float> partials) {
  std::array<const float*, 2 * kGaborRadius + 1> rows{};
  for (int t = -kGaborRadius; t <= kGaborRadius; ++t) {
    const bool inside = centre + t >= 0 && centre + t < image.size.height;
    rows[kGaborRadius + t] = inside ? image.row(centre + t) : zeros;
  }
  for (int x = 0; x < image.size.width; x += lanes()) {
    Vector cos0 = hn::Mul(splat(taps.cosine[0].at[0]), load(rows[kGaborRadius] + x));
    Vector cos1 = cos0;
    Vector cos2 = cos0;
    Vector cos3 = cos0;
    Vector sin1 = splat(0);
    Vector sin2 = sin1;
    Vector sin3 = sin1;
    for (int t = 1; t <= kGaborRadius; ++t) {
      const Vector below = load(rows[kGaborRadius + t] + x);
      const Vector above = load(rows[kGaborRadius - t] + x);
      const Vector even = hn::Add(below, above);
      const Vector odd = hn::Sub(below, above);
      cos0 = hn::MulAdd(splat(taps.cosine[0].at[t]), even, cos0);
      cos1 = hn::MulAdd(splat(taps.cosine[1].at[t]), even, cos1);
      cos2 = hn::MulAdd(splat(taps.cosine[2].at[t]), even, cos2);
      cos3 = hn::MulAdd(splat(taps.cosine[3].at[t]), even, cos3);
      sin1 = hn::MulAdd(splat(taps.sine[1].at[t]), odd, sin1);
      sin2 = hn::MulAdd(splat(taps.sine[2].at[t]), odd, sin2);
      sin3 = hn::MulAdd(splat(taps.sine[3].at[t]), odd, sin3);
    }
    store(cos0, &partials(kLead + x, cosine_row(0)));
    store(cos1, &partials(kLead + x, cosine_row(1)));
    store(cos2, &partials(kLead + x, cosine_row(2)));
    store(cos3, &partials(kLead + x, cosine_row(3)));
    store(sin1, &partials(kLead + x, sine_row(1)));
    store(sin2, &partials(kLead + x, sine_row(2)));
    store(sin3, &partials(kLead + x, sine_row(3)));
  }
}

/// A row deinterleaved into four runs, each of every fourth pixel, so that a tap of neighbouring
/// grid points is one load.
class DeinterleavedRow {
 public:
  DeinterleavedRow(const float* row, int run_length, float* storage)
      : runs_(storage), run_length_(run_length) {
    for (int i = 0; i < run_length; i += lanes(), row += std::ptrdiff_t{4} * lanes()) {
      Vector first;
      Vector second;
      Vector third;
      Vector fourth;
      hn::LoadInterleaved4(Floats(), row, first, second, third, fourth);
      store(first, storage + i);
      store(second, storage + run_length_ + i);
      store(third, storage + 2 * run_length_ + i);
      store(fourth, storage + 3 * run_length_ + i);
    }
  }

  /// The row's cosine and sine responses at the grid points from `point`.
  HWY_INLINE void filter(const flow::GaborTaps& taps, int frequency, int point, Vector& cosine,
                         Vector& sine) const {
    cosine = hn::Mul(splat(taps.cosine[frequency].at[0]), pixel(point, 0));
    sine = splat(0);
#pragma GCC unroll 12
    for (int t = 1; t <= kGaborRadius; ++t) {
      const Vector right = pixel(point, t);
      const Vector left = pixel(point, -t);
      cosine = hn::MulAdd(splat(taps.cosine[frequency].at[t]), hn::Add(right, left), cosine);
      sine = hn::MulAdd(splat(taps.sine[frequency].at[t]), hn::Sub(right, left), sine);
    }
  }

 private:
  [[nodiscard]] HWY_INLINE Vector pixel(int point, int offset) const {
    const int tap = kGaborRadius + offset;
    return load(runs_ + tap % 4 * run_length_ + point + tap / 4);
  }

  const float* runs_;
  std::ptrdiff_t run_length_;
};

HWY_INLINE void store_unit(Vector real, Vector imaginary, const Subbands& subbands, int orientation,
                           int x, int y) {
  const Vector floor = splat(flow::kMagnitudeFloor * flow::kMagnitudeFloor);
  const Vector squared = hn::MulAdd(real, real, hn::MulAdd(imaginary, imaginary, floor));
  const Vector scale = hn::Div(splat(1), hn::Sqrt(squared));
  store(hn::Mul(real, scale), subbands[std::size_t{2} * orientation].row(y) + x);
  store(hn::Mul(imaginary, scale), subbands[std::size_t{2} * orientation + 1].row(y) + x);
}

/// The orientations that have `frequency` down: one, or two that mirror each other.
void filter_across(const flow::GaborTaps& taps, int frequency, const DeinterleavedRow& cosine_down,
                   const DeinterleavedRow* sine_down, const Subbands& subbands, int y) {
  const int across = kAxisFrequencies - 1 - frequency;
  for (int x = 0; x < subbands[0].size().width; x += lanes()) {
    Vector cos_cos;
    Vector cos_sin;
    Vector sin_cos = splat(0);
    Vector sin_sin = splat(0);
    cosine_down.filter(taps, across, x, cos_cos, cos_sin);
    if (sine_down != nullptr) sine_down->filter(taps, across, x, sin_cos, sin_sin);
    store_unit(hn::Sub(cos_cos, sin_sin), hn::Neg(hn::Add(cos_sin, sin_cos)), subbands, frequency,
               x, y);
    if (frequency != 0 && across != 0) {
      store_unit(hn::Add(cos_cos, sin_sin), hn::Sub(cos_sin, sin_cos), subbands,
                 flow::kOrientations - frequency, x, y);
    }
  }
}

void subband_rows(const flow::GaborTaps& taps, ImageView<const float> image,
                  const Subbands& subbands, int first, int end) {
  const int run_length =
      round_up(round_up(subbands[0].size().width, lanes()) + 2 * kGaborRadius / 4, lanes());
  const int length = 4 * run_length;
  const ImageView<float> rows = scratch_rows(length, kPartials + 3);
  float* zeros = rows.row(kPartials + 2);
  std::fill_n(zeros, length, 0.0F);
  for (int i = 0; i < kPartials; ++i) std::fill_n(rows.row(i), length, 0.0F);

  for (int y = first; y < end; ++y) {
    filter_down(taps, image, (y - 1) * kFlowGridStep, zeros, rows);
    for (int i = 0; i < kPartials; ++i) store(splat(0), &rows(kLead + image.size.width, i));
    for (int frequency = 0; frequency < kAxisFrequencies; ++frequency) {
      const DeinterleavedRow cosine(rows.row(cosine_row(frequency)), run_length,
                                    rows.row(kPartials));
      if (frequency == 0) {
        filter_across(taps, frequency, cosine, nullptr, subbands, y);
      } else {
        const DeinterleavedRow sine(rows.row(sine_row(frequency)), run_length,
                                    rows.row(kPartials + 1));
        filter_across(taps, frequency, cosine, &sine, subbands, y);
      }
    }
  }
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(subband_rows);

}  // namespace

void filter_subbands(const flow::GaborTaps& taps, ImageView<const float> image,
                     const Subbands& subbands) {
  for_each_range(subbands[0].size().height, std::ptrdiff_t{kFlowGridStep} * image.size.width,
                 [&](int first, int end) {
                   HWY_DYNAMIC_DISPATCH(subband_rows)(taps, image, subbands, first, end);
                 });
}

}  // namespace pulvinar::kernels::cpu
#endif
