#include <algorithm>

#include "kernels/cpu/parallel.h"
#include "kernels/gabor/steps_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gabor/filters_cpu.cpp"
#include <hwy/foreach_target.h>

#include "kernels/cpu/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pulvinar::kernels::cpu::HWY_NAMESPACE {
namespace {

void retina_row(const gabor::Design& design, ImageView<const float> luma, int y,
                const float* column_mask, float* out) {
  high_pass_row(luma, y, design.horizontal_cells, scratch_rows(luma.size.width, 1).data, out);
  const Vector row_mask = splat(design.row_mask[y]);
  for (int x = 0; x < luma.size.width; x += lanes()) {
    const Vector masked = hn::Mul(load(out + x), hn::Mul(row_mask, load(column_mask + x)));
    store(keep_first(luma.size.width - x, masked), out + x);
  }
}

void cut_window(ImageView<const float> spectrum, const gabor::Window& window,
                const float* column_gains, ImageView<float> out) {
  const int floats = 2 * static_cast<int>(window.columns.gains.size());
  for (int y = 0; const float row_gain : window.rows.gains) {
    const int source_row = wrap_index(window.rows.first + y, spectrum.size.height);
    const float* from = &spectrum(2 * window.columns.first, source_row);
    float* to = out.row(y++);
    for (int x = 0; x < floats; x += lanes()) {
      store(hn::Mul(load(from + x), hn::Mul(splat(row_gain), load(column_gains + x))), to + x);
    }
  }
}

void energy_row(const float* response, int width, float* out) {
  for (int x = 0; x < width; x += lanes(), response += std::ptrdiff_t{2} * lanes()) {
    Vector real;
    Vector imaginary;
    hn::LoadInterleaved2(Floats(), response, real, imaginary);
    store(hn::MulAdd(real, real, hn::Mul(imaginary, imaginary)), out + x);
  }
}

void fine_energy(ImageView<const float> response, ImageView<float> energy) {
  for (int y = 0; y < energy.size.height; ++y) {
    energy_row(response.row(y), energy.size.width, energy.row(y));
  }
}

/// Also doubles the width.
void coarse_energy(ImageView<const float> response, ImageView<float> energy) {
  const int width = energy.size.width / 2;
  float* narrow = scratch_rows(width, 1).data;
  for (int y = 0; y < energy.size.height; ++y) {
    energy_row(response.row(y), width, narrow);
    wrap_ends(narrow, width, 3);
    for (int x = 0; x < width; x += lanes()) {
      const float* at = narrow + x;
      Vector between = hn::Mul(splat(gabor::kToHalfNear), hn::Add(load(at), load(at + 1)));
      between =
          hn::MulAdd(splat(gabor::kToHalfMiddle), hn::Add(load(at - 1), load(at + 2)), between);
      between = hn::MulAdd(splat(gabor::kToHalfFar), hn::Add(load(at - 2), load(at + 3)), between);
      hn::StoreInterleaved2(load(at), between, Floats(), &energy(2 * x, y));
    }
  }
}

}  // namespace
}  // namespace pulvinar::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pulvinar::kernels::cpu {
namespace {

HWY_EXPORT(retina_row);
HWY_EXPORT(cut_window);
HWY_EXPORT(fine_energy);
HWY_EXPORT(coarse_energy);

/// From this many pixels on, a frame's orientations are filtered in parallel.
constexpr std::ptrdiff_t kLargeFrame = 120'000;

/// A real image's spectrum at (-u, -v) is the conjugate of that at (u, v).
void mirror_row(ImageView<float> spectrum, int y, int columns) {
  const float* from = spectrum.row(wrap_index(-y, spectrum.size.height));
  float* to = spectrum.row(y);
  for (int x = 2; x <= 2 * columns; x += 2) {
    to[-x] = from[x];
    to[1 - x] = -from[x + 1];
  }
}

}  // namespace

GaborFilters::GaborFilters(const gabor::Design& design)
    : design_(design),
      column_mask_({design.frame.width, 1}),
      column_gains_({2 * design.half.width, gabor::kFilters}),
      retina_(design.padded),
      spectrum_({2 * design.padded.width + 2, design.padded.height}),
      forward_(design.padded, retina_.view(), positive_frequencies()) {
  for (int i = 0; i < (design.frame.area() < kLargeFrame ? 1 : gabor::kOrientations); ++i) {
    inverses_.push_back({InverseFft(design.quarter), InverseFft(design.half)});
  }
  std::ranges::copy(design.column_mask, column_mask_.row(0));
  for (int filter = 0; filter < gabor::kFilters; ++filter) {
    float* pairs = column_gains_.row(filter);
    for (const float gain : design.windows[filter].columns.gains) {
      pairs = std::fill_n(pairs, 2, gain);
    }
    const Size size = filter < gabor::kCoarseFilters ? design.quarter : design.half;
    energies_[filter] = Plane({design.half.width, size.height});
  }
}

const GaborEnergies& GaborFilters::run(ImageView<const float> luma) {
  transform_retina(luma);
  const int workers = static_cast<int>(inverses_.size());
  for_each_index(workers, design_.frame.area(), [&](int worker) {
    for (int orientation = worker; orientation < gabor::kOrientations; orientation += workers) {
      filter_orientation(orientation, inverses_[worker]);
    }
  });
  return energies_;
}

ImageView<float> GaborFilters::positive_frequencies() const {
  ImageView<float> view = spectrum_.view();
  view.data += design_.padded.width;
  return view;
}

void GaborFilters::transform_retina(ImageView<const float> luma) {
  for_each_index(luma.size.height, luma.size.width, [&](int y) {
    HWY_DYNAMIC_DISPATCH(retina_row)(design_, luma, y, column_mask_.row(0), retina_.row(y));
  });
  const ImageView<float> spectrum = positive_frequencies();
  forward_.run();
  for_each_index(design_.padded.height, design_.padded.width,
                 [&](int y) { mirror_row(spectrum, y, design_.half.width); });
}

void GaborFilters::filter_orientation(int orientation, const Transforms& inverse) {
  const auto cut = HWY_DYNAMIC_DISPATCH(cut_window);
  for (int filter = orientation; filter < gabor::kFilters; filter += gabor::kOrientations) {
    const bool coarse = filter < gabor::kCoarseFilters;
    const InverseFft& transform = coarse ? inverse.coarse : inverse.fine;
    const auto energy =
        coarse ? HWY_DYNAMIC_DISPATCH(coarse_energy) : HWY_DYNAMIC_DISPATCH(fine_energy);
    cut(positive_frequencies(), design_.windows[filter], column_gains_.row(filter),
        transform.plane());
    transform.run();
    energy(transform.plane(), energies_[filter].view());
  }
}

}  // namespace pulvinar::kernels::cpu
#endif
