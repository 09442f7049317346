#include "operators/chirplet_transform.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace pulvinar::operators {
namespace {

namespace steps = kernels::chirplet;
using kernels::Complex;

/// Windows of silence on either side of the signal, for the stretches at its ends.
constexpr int kSilentWindows = 2;

/// Hilbert's filter under a Hann window.
std::vector<float> hilbert_taps(int count) {
  std::vector<float> taps;
  for (int i = 0; i < count; ++i) {
    const double distance = 2 * i + 1;
    const double fading = std::cos(std::numbers::pi * distance / (4 * count));
    taps.push_back(static_cast<float>(2 / (std::numbers::pi * distance) * fading * fading));
  }
  return taps;
}

}  // namespace

ChirpletTransform::ChirpletTransform(DeviceContext& context, std::span<const float> samples,
                                     ChirpletGrid grid)
    : context_(context),
      grid_(grid),
      stretches_(ceil_div(static_cast<int>(samples.size()), grid.hop)),
      signal_(context.take<Complex>(
          {static_cast<int>(samples.size()) + 2 * kSilentWindows * grid.window, 1})) {
  const int tap_count = grid.window / 4;
  const int reach = 2 * tap_count;
  const double mean = std::reduce(samples.begin(), samples.end(), 0.0) / samples.size();
  std::vector<float> padded(signal_.size().width + 2 * reach);
  std::ranges::transform(samples, padded.begin() + reach + kSilentWindows * grid.window,
                         [&](float sample) { return static_cast<float>(sample - mean); });
  const auto real = context.upload(padded);
  const auto taps = context.upload(hilbert_taps(tap_count));
  context.sweep(steps::MakeAnalytic{real.data() + reach, taps.data(), tap_count, signal_.data()},
                signal_.size());
}

const Complex* ChirpletTransform::start_of(int stretch) const {
  return signal_.data() + kSilentWindows * grid_.window + stretch * grid_.hop - grid_.window / 2;
}

/// It sums to 1, so that a chirp's inner product is its amplitude.
double ChirpletTransform::envelope(int offset) const {
  const double deviation = grid_.deviation();
  return std::exp(-0.5 * std::pow(offset / deviation, 2)) /
         (deviation * std::sqrt(2 * std::numbers::pi));
}

PlaneBatch<float> ChirpletTransform::direct(int first, int count) {
  const Size padded{2 * grid_.window, grid_.rates};
  if (!direct_fft_) {
    std::vector<Complex> chirplets(padded.area());
    for (int row = 0; row < padded.height; ++row) {
      for (int x = 0; x <= grid_.window; ++x) {
        const int offset = x - grid_.window / 2;
        const double phase = std::numbers::pi * grid_.rate_of(row) * offset * offset;
        chirplets[row * padded.width + x] = {
            static_cast<float>(envelope(offset) * std::cos(phase)),
            static_cast<float>(envelope(offset) * std::sin(phase))};
      }
    }
    chirplets_ = context_.upload(chirplets);
    direct_fft_ = context_.kernels().make_row_fft(context_.queue(), padded);
  }
  const auto rows = context_.take<Complex>(padded, count);
  const auto powers = context_.take<float>({grid_.window, grid_.rates}, count);
  context_.sweep(
      steps::Dechirp{
          start_of(first), grid_.hop, {chirplets_.data(), padded, padded.width}, rows.view()},
      padded, count);
  direct_fft_->run(rows.view());
  context_.sweep(steps::TakePower{rows.view(), powers.view()}, powers.size(), count);
  return powers;
}

// The squared envelope is too faint to count beyond three eighths of a window from its middle.
PlaneBatch<float> ChirpletTransform::through_wigner(int first, int count) {
  constexpr int kStep = steps::Correlate::kStep;
  const int window = grid_.window;
  const int reach = 3 * window / 8;
  const int rows_each = 2 * reach / kStep + 1;
  const Size one_hop{window, grid_.hop / kStep};
  if (!wigner_fft_) {
    std::vector<float> lags(window);
    std::vector<float> times(rows_each);
    for (int x = 0; x < window; ++x)
      lags[x] = std::pow(envelope(std::min(x, window - x)) / envelope(0), 2);
    // Twice, as lags pair only the samples that are an even distance apart.
    for (int y = 0; y < rows_each; ++y)
      times[y] = 2 * kStep * std::pow(envelope(kStep * y - reach), 2);
    lag_weights_ = context_.upload(lags);
    time_weights_ = context_.upload(times);
    wigner_fft_ = context_.kernels().make_row_fft(context_.queue(), one_hop);
  }
  const int hops = count - 1 + ceil_div(rows_each, one_hop.height);
  const Size moments{window, hops * one_hop.height};
  const auto rows = context_.take<Complex>(moments);
  const auto distribution = context_.take<float>(moments);
  const auto powers = context_.take<float>({window, grid_.rates}, count);
  context_.sweep(
      steps::Correlate{start_of(first) + window / 2 - reach, lag_weights_.data(), rows[0]},
      moments);
  wigner_fft_->run({rows.data(), one_hop, hops});
  context_.sweep(steps::TakeRealPart{rows[0], distribution[0]}, moments);
  const double columns_a_sample = (grid_.rate_of(1) - grid_.rate_of(0)) / grid_.frequency_of(1);
  context_.kernels().sum_slants(context_.space(), distribution[0],
                                {.rows = rows_each,
                                 .rows_between = one_hop.height,
                                 .slopes = grid_.rates,
                                 .slope_step = static_cast<float>(kStep * columns_a_sample),
                                 .weights = time_weights_.data()},
                                powers.view());
  return powers;
}

}  // namespace pulvinar::operators
