#pragma once

#include <span>
#include <vector>

#include "models/choices.h"
#include "models/regions/grid.h"
#include "operators/device_context.h"
#include "pulvinar/findings.h"

namespace pulvinar::operators {

inline constexpr std::array kChirpParameters{
    models::Parameter{"method", "direct|wigner", "direct",
                      "Inner products with chirplets, or the Radon transform of the Wigner-Ville "
                      "distribution"},
    models::Parameter{
        "window", "N", "auto",
        "Samples that a chirplet spans: a power of two from 32 to 4096. auto is about "
        "half the signal, up to 512"},
    models::Parameter{"count", "N", "20", "The most chirplets that are reported"},
    models::Parameter{"least", "X", "0.2",
                      "The least amplitude, as a share of the strongest one's"},
};

struct Signal {
  static constexpr std::size_t kFewestSamples = 32;
  static constexpr std::size_t kMostSamples = std::size_t{1} << 26U;

  std::span<const float> samples;
  double rate = 1;  ///< Samples a second.
};

struct ChirpSettings {
  explicit ChirpSettings(const models::Choices& choices);

  [[nodiscard]] int window_for(const Signal& signal) const;

  bool wigner;
  int window;  ///< Or 0, to suit the signal.
  int count;
  double least;
};

/// The strongest first, without those that stronger ones account for. Throws UsageError for a
/// signal that is too short or too long, or that is not all numbers.
std::vector<Chirp> find_chirps(DeviceContext& context, const Signal& signal,
                               const ChirpSettings& settings);

/// Power against time and frequency, with the highest at the top, in at most so many cells.
models::Grid spectrogram(DeviceContext& context, const Signal& signal,
                         const ChirpSettings& settings, Size most);

}  // namespace pulvinar::operators
