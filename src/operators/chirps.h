#pragma once

#include <span>
#include <vector>

#include "core/parameter.h"
#include "models/regions/grid.h"
#include "operators/device_context.h"
#include "pulvinar/findings.h"

namespace pulvinar::operators {

inline constexpr std::array kChirpParameters{
    Parameter::choice("method", "direct|wigner", "direct",
                      "Inner products with chirplets, or the Radon transform of the Wigner-Ville "
                      "distribution"),
    Parameter::integer(
        "window", {32, 4096}, "auto",
        "Samples that a chirplet spans: a power of two from 32 to 4096. auto is about "
        "half the signal, up to 512")
        .with_words("auto"),
    Parameter::integer("count", {1, 10'000}, "20", "The most chirplets that are reported"),
    Parameter::number("least", {0, 1}, "0.2",
                      "The least amplitude, as a share of the strongest one's"),
};

struct Signal {
  static constexpr std::size_t kFewestSamples = 32;
  static constexpr std::size_t kMostSamples = std::size_t{1} << 26U;

  std::span<const float> samples;
  double rate = 1;  ///< Samples a second.
};

struct ChirpSettings {
  explicit ChirpSettings(const ParameterValues& values);

  [[nodiscard]] int window_for(const Signal& signal) const;

  bool wigner;
  int window;  ///< Or 0, to suit the signal.
  int count;
  double least;
};

/// The strongest first, without those that overlap a stronger one. Throws UsageError for a
/// signal that is too short or too long, or that is not all numbers.
std::vector<Chirp> find_chirps(DeviceContext& context, const Signal& signal,
                               const ChirpSettings& settings);

/// Power against time and frequency, with the highest at the top, in at most so many cells.
models::Grid spectrogram(DeviceContext& context, const Signal& signal,
                         const ChirpSettings& settings, Size most);

}  // namespace pulvinar::operators
