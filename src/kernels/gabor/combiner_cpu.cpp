#include <algorithm>
#include <numeric>

#include "kernels/cpu/parallel.h"
#include "kernels/gabor/steps_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gabor/combiner_cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

using gabor::kFilters;
using gabor::kOrientations;
using FeatureMap = GaborCombiner::FeatureMap;

const float* wrapped_row(const Plane& plane, int y) {
  const int height = plane.size().height;
  return plane.row(y < 0 ? y + height : y >= height ? y - height : y);
}

/// Row `y` of a coarse energy at half size. Odd rows are interpolated into `scratch`.
const float* half_size_row(const Plane& energy, int y, float* scratch) {
  if (y % 2 == 0) return energy.row(y / 2);
  std::array<const float*, 6> rows{};
  for (int i = 0; i < 6; ++i) rows[i] = wrapped_row(energy, y / 2 + i - 2);
  const int width = energy.size().width;
  for (int x = 0; x < width; x += lanes()) {
    Vector sum = hn::Mul(splat(gabor::kToHalfNear), hn::Add(load(rows[2] + x), load(rows[3] + x)));
    sum =
        hn::MulAdd(splat(gabor::kToHalfMiddle), hn::Add(load(rows[1] + x), load(rows[4] + x)), sum);
    sum = hn::MulAdd(splat(gabor::kToHalfFar), hn::Add(load(rows[0] + x), load(rows[5] + x)), sum);
    store(sum, scratch + x);
  }
  return scratch;
}

void interact_row(const GaborEnergies& energies, int y, GaborCombiner::FeatureMaps& features) {
  const int width = energies[0].size().width;
  const ImageView<float> scratch = scratch_rows(width, gabor::kCoarseFilters + 1);
  float* zeros = scratch.row(gabor::kCoarseFilters);
  std::fill_n(zeros, width, 0.0F);
  std::array<const float*, kFilters> rows{};
  for (int f = 0; f < kFilters; ++f) {
    rows[f] = f < gabor::kCoarseFilters ? half_size_row(energies[f], y, scratch.row(f))
                                        : energies[f].row(y);
  }

  for (int f = 0; f < kFilters; ++f) {
    const int band = f / kOrientations;
    const float* own = rows[f];
    const float* before = rows[band * kOrientations + (f + kOrientations - 1) % kOrientations];
    const float* after = rows[band * kOrientations + (f + 1) % kOrientations];
    const float* coarser = band > 0 ? rows[f - kOrientations] : zeros;
    const float* finer = band + 1 < gabor::kBands ? rows[f + kOrientations] : zeros;
    const Vector inhibition = splat(gabor::inhibition(band));
    float* out = features[f].values.row(y);
    Vector maximum = splat(0);
    Vector sum = splat(0);
    for (int x = 0; x < width; x += lanes()) {
      Vector value =
          hn::NegMulAdd(inhibition, hn::Add(load(before + x), load(after + x)), load(own + x));
      value =
          hn::MulAdd(splat(gabor::kExcitation), hn::Add(load(coarser + x), load(finer + x)), value);
      value = hn::Max(value, splat(0));
      if (HWY_UNLIKELY(x + lanes() > width)) value = keep_first(width - x, value);
      store(value, out + x);
      maximum = hn::Max(maximum, value);
      sum = hn::Add(sum, value);
    }
    wrap_ends(out, width, 2);
    features[f].row_maxima[y] = max_of(maximum);
    features[f].row_sums[y] = sum_of(sum);
  }
}

HWY_INLINE Vector halfway(const float* far_before, const float* before, const float* after,
                          const float* far_after) {
  const Vector near = hn::Mul(splat(gabor::kToFullNear), hn::Add(load(before), load(after)));
  return hn::MulAdd(splat(gabor::kToFullFar), hn::Add(load(far_before), load(far_after)), near);
}

HWY_INLINE Vector halfway_right(const float* at) {
  return halfway(at - 1, at, at + 1, at + 2);
}

/// The row halfway between `y` and the next.
void halfway_down(const Plane& plane, int y, float* out) {
  const std::array rows{wrapped_row(plane, y - 1), wrapped_row(plane, y), wrapped_row(plane, y + 1),
                        wrapped_row(plane, y + 2)};
  const int width = plane.size().width;
  for (int x = 0; x < width; x += lanes()) {
    store(halfway(rows[0] + x, rows[1] + x, rows[2] + x, rows[3] + x), out + x);
  }
  wrap_ends(out, width, 2);
}

/// The largest sample in the rows from `first` to `last`.
float largest_in_rows(const FeatureMap& feature, int first, int last) {
  const int height = feature.values.size().height;
  float largest = 0;
  for (int y = first; y <= last; ++y) {
    largest =
        std::max(largest, feature.row_maxima[y < 0 || y >= height ? wrap_index(y, height) : y]);
  }
  return largest;
}

float full_size_maximum(const FeatureMap& feature) {
  const auto [width, height] = feature.values.size();
  const float sampled = largest_in_rows(feature, 0, height - 1);
  float* odd_row = scratch_rows(width, 1).data;
  Vector maximum = splat(sampled);
  for (int y = 0; y < height; ++y) {
    if (largest_in_rows(feature, y, y + 1) <= gabor::kPeakShare * sampled) continue;
    halfway_down(feature.values, y, odd_row);
    for (int x = 0; x < width; x += lanes()) {
      const Vector odd = hn::Max(load(odd_row + x), halfway_right(odd_row + x));
      const Vector both = hn::Max(odd, halfway_right(feature.values.row(y) + x));
      maximum = hn::Max(maximum, keep_first(width - x, both));
    }
  }
  return max_of(maximum);
}

/// Adds a row to the sums of the even and the odd columns at full size.
void accumulate_row(const float* row, int width, gabor::Normalisation normalisation, float* even,
                    float* odd) {
  const Vector threshold = splat(normalisation.threshold);
  const Vector gain = splat(normalisation.gain);
  for (int x = 0; x < width; x += lanes()) {
    const Vector here = hn::Max(hn::Sub(load(row + x), threshold), splat(0));
    const Vector right = hn::Max(hn::Sub(halfway_right(row + x), threshold), splat(0));
    store(hn::MulAdd(gain, here, load(even + x)), even + x);
    store(hn::MulAdd(gain, right, load(odd + x)), odd + x);
  }
}

/// Writes the two rows of the map that come from row `y` at half size.
void sum_row_pair(const GaborCombiner::FeatureMaps& features, int y, ImageView<float> map) {
  const int width = features[0].values.size().width;
  const ImageView<float> sums = scratch_rows(2 * width, 5);  // One for each pixel of a 2 x 2 cell.
  float* spare = sums.row(4);
  for (int i = 0; i < 4; ++i) std::fill_n(sums.row(i), round_up(width, kMaxLanes), 0.0F);

  for (const FeatureMap& feature : features) {
    const float reach = gabor::kOvershoot * largest_in_rows(feature, y - 1, y + 2);
    if (reach <= feature.normalisation.threshold) continue;
    halfway_down(feature.values, y, spare);
    accumulate_row(feature.values.row(y), width, feature.normalisation, sums.row(0), sums.row(1));
    accumulate_row(spare, width, feature.normalisation, sums.row(2), sums.row(3));
  }

  for (int i = 0; i < 2 && 2 * y + i < map.size.height; ++i) {
    for (int x = 0; x < width; x += lanes()) {
      hn::StoreInterleaved2(load(&sums(x, 2 * i)), load(&sums(x, 2 * i + 1)), Floats(),
                            &sums(2 * x, 4));
    }
    std::copy_n(spare, map.size.width, map.row(2 * y + i));
  }
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(interact_row);
HWY_EXPORT(full_size_maximum);
HWY_EXPORT(sum_row_pair);

}  // namespace

GaborCombiner::GaborCombiner(const gabor::Design& design) {
  for (FeatureMap& feature : features_) {
    feature.values = Plane(design.half);
    feature.row_maxima.resize(design.half.height);
    feature.row_sums.resize(design.half.height);
  }
}

void GaborCombiner::run(const GaborEnergies& energies, ImageView<float> map) {
  const Size half = features_[0].values.size();
  const int pixels_in_row_pair = 4 * half.width;
  for_each_index(half.height, pixels_in_row_pair, [&](int y) {
    HWY_DYNAMIC_DISPATCH(interact_row)(energies, y, features_);
  });
  for_each_index(gabor::kFilters, half.area() / 8, [&](int filter) {
    FeatureMap& feature = features_[filter];
    const double sum = std::accumulate(feature.row_sums.begin(), feature.row_sums.end(), 0.0);
    const auto mean = static_cast<float>(sum / static_cast<double>(half.area()));
    feature.normalisation =
        gabor::normalisation(HWY_DYNAMIC_DISPATCH(full_size_maximum)(feature), mean);
  });
  for_each_index(ceil_div(map.size.height, 2), pixels_in_row_pair, [&](int y) {
    HWY_DYNAMIC_DISPATCH(sum_row_pair)(features_, y, map);
  });
}

}  // namespace pulvinar::kernels::cpu
#endif
