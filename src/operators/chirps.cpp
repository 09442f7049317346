#include "operators/chirps.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "core/error.h"
#include "operators/chirplet_transform.h"

namespace pulvinar::operators {
namespace {

constexpr int kCellsAtOnce = 1 << 21;

/// Its greatest magnitude is 1, so that no power overflows or vanishes whatever the units.
struct Normalised {
  explicit Normalised(const Signal& signal)
      : samples(signal.samples.begin(), signal.samples.end()) {
    if (samples.size() < Signal::kFewestSamples || samples.size() > Signal::kMostSamples) {
      throw UsageError(fmt::format("the signal has {} samples; give from {} to {}", samples.size(),
                                   Signal::kFewestSamples, Signal::kMostSamples));
    }
    if (std::isnan(signal.rate) || signal.rate <= 0 || signal.rate > 1e15) {
      throw UsageError("the samples a second must be above 0, and at most 1e15");
    }
    for (const float& sample : samples) {
      if (!std::isfinite(sample)) {
        throw UsageError(fmt::format("sample {} is not a finite number", &sample - samples.data()));
      }
      scale = std::max(scale, std::abs(sample));
    }
    for (float& sample : samples) sample = scale > 0 ? sample / scale : 0;
  }

  std::vector<float> samples;
  float scale = 0;
};

/// The magnitude of the inner product of two chirplets of one duration, and of energy 1.
double overlap(const Chirp& a, const Chirp& b) {
  const double apart = b.time - a.time;
  const double pitch = b.frequency - a.frequency - (a.rate + b.rate) * apart / 2;
  const double spread =
      1 + std::pow(std::numbers::pi * a.duration * a.duration * (b.rate - a.rate), 2);
  return std::exp(-std::pow(apart / a.duration / 2, 2) -
                  std::pow(std::numbers::pi * a.duration * pitch, 2) / spread) /
         std::pow(spread, 0.25);
}

std::vector<Chirp> strongest_distinct(std::vector<Chirp> all, const ChirpSettings& settings) {
  constexpr double kMargin = 2;  // A chirp goes on beyond the chirplet that stands for it.
  std::ranges::stable_sort(all, std::greater(), &Chirp::amplitude);
  std::vector<Chirp> kept;
  for (const Chirp& chirp : all) {
    if (std::ssize(kept) == settings.count || chirp.amplitude < settings.least * all[0].amplitude)
      break;
    double explained = 0;
    for (const Chirp& stronger : kept) explained += stronger.amplitude * overlap(stronger, chirp);
    if (chirp.amplitude > kMargin * explained) kept.push_back(chirp);
  }
  return kept;
}

}  // namespace

ChirpSettings::ChirpSettings(const ParameterValues& values)
    : wigner(values.choice("method") == 1),
      window(values.text("window") == "auto" ? 0 : values.integer("window")),
      count(values.integer("count")),
      least(values.number("least")) {
  if ((window & (window - 1)) != 0) {
    throw UsageError(fmt::format("--window: {} is not a power of two", window));
  }
}

int ChirpSettings::window_for(const Signal& signal) const {
  return window > 0 ? window : std::clamp<int>(std::bit_floor(signal.samples.size() / 2), 32, 512);
}

std::vector<Chirp> find_chirps(DeviceContext& context, const Signal& signal,
                               const ChirpSettings& settings) {
  constexpr int kPeaksEach = 16;
  constexpr float kLeastPower = 1e-12F;
  const Normalised normalised(signal);
  const int window = settings.window_for(signal);
  // The steepest chirplet sweeps the whole band within its window.
  const ChirpletGrid grid{window, window / 4, window / 4 + 3};
  ChirpletTransform transform(context, normalised.samples, grid);

  const auto peaks = context.take<kernels::Peak>({kPeaksEach, transform.stretches()});
  const int group = std::clamp(kCellsAtOnce / (window * grid.rates), 1, 1024);
  for (int first = 0; first < transform.stretches(); first += group) {
    const int count = std::min(group, transform.stretches() - first);
    const auto powers =
        settings.wigner ? transform.through_wigner(first, count) : transform.direct(first, count);
    context.kernels().pick_peaks(context.space(), powers.view(), {kLeastPower},
                                 {peaks[0].row(first), {kPeaksEach, count}, kPeaksEach});
  }

  std::vector<Chirp> all;
  for (int index = 0; const kernels::Peak& peak : context.download(peaks)) {
    const int stretch = index++ / kPeaksEach;
    if (peak.height == 0) continue;
    all.push_back({.time = stretch * grid.hop / signal.rate,
                   .frequency = grid.frequency_of(peak.x) * signal.rate,
                   .rate = grid.rate_of(peak.y) * signal.rate * signal.rate,
                   .duration = grid.deviation() / signal.rate,
                   .amplitude = std::sqrt(double{peak.height}) * normalised.scale});
  }
  return strongest_distinct(std::move(all), settings);
}

models::Grid spectrogram(DeviceContext& context, const Signal& signal,
                         const ChirpSettings& settings, Size most) {
  const Normalised normalised(signal);
  const int window = settings.window_for(signal);
  const auto length = static_cast<int>(signal.samples.size());
  // Of a long signal, a column is the most of several stretches, so that nothing falls between.
  const int each_column = ceil_div(length, most.width);
  const int hop = std::min(each_column, window / 2);
  ChirpletTransform transform(context, normalised.samples, {window, hop, 1});
  models::Grid picture(
      {std::min(most.width, transform.stretches()), std::min(most.height, window)});
  const int group = kCellsAtOnce / window / 4;
  for (int first = 0; first < transform.stretches(); first += group) {
    const int count = std::min(group, transform.stretches() - first);
    for (int index = 0; const float power : context.download(transform.direct(first, count))) {
      const std::int64_t stretch = first + index / window;
      float& cell =
          picture.view()(static_cast<int>(stretch * picture.size.width / transform.stretches()),
                         (window - 1 - index % window) * picture.size.height / window);
      cell = std::max(cell, power);
      ++index;
    }
  }
  return picture;
}

}  // namespace pulvinar::operators
