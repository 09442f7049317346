#pragma once

#include <memory>
#include <span>
#include <vector>

#include "operators/device_context.h"

namespace pulvinar::operators {

/// The sizes of a transform, in samples. Its chirplets have a Gaussian envelope.
struct ChirpletGrid {
  int window;  ///< A power of two, from 32.
  int hop;     ///< Between the centres of two windows. The first is at sample 0.
  int rates;   ///< Odd. The middle one is 0.

  [[nodiscard]] double deviation() const { return window / 6.0; }

  /// Cycles a sample. A transform has `window` columns, up to half of one.
  [[nodiscard]] double frequency_of(double column) const { return column / (2 * window); }

  /// Cycles a sample, a sample. A step costs a chirp that lies between two a hundredth of its
  /// power.
  [[nodiscard]] double rate_of(double row) const {
    return (row - (rates - 1) / 2.0) * 4 / window / window;
  }
};

/// For each window of a signal, a plane of the squared amplitude of the chirplet of each frequency
/// and rate. The two methods give the same planes, by Moyal's formula, up to interpolation.
class ChirpletTransform {
 public:
  ChirpletTransform(DeviceContext& context, std::span<const float> samples, ChirpletGrid grid);

  [[nodiscard]] int stretches() const { return stretches_; }

  /// The inner products with the chirplets: for each rate, one Fourier transform.
  PlaneBatch<float> direct(int first, int count);

  /// The Radon transform of the Wigner-Ville distribution. The hop must be even.
  PlaneBatch<float> through_wigner(int first, int count);

 private:
  /// Half a window before the middle of a stretch.
  [[nodiscard]] const kernels::Complex* start_of(int stretch) const;
  [[nodiscard]] double envelope(int offset) const;

  DeviceContext& context_;
  ChirpletGrid grid_;
  int stretches_;
  PlaneBatch<kernels::Complex> signal_;

  // Each method's buffers are allocated on first use.
  PlaneBatch<kernels::Complex> chirplets_;
  PlaneBatch<float> lag_weights_;
  PlaneBatch<float> time_weights_;
  std::unique_ptr<kernels::RowFft> direct_fft_;
  std::unique_ptr<kernels::RowFft> wigner_fft_;
};

}  // namespace pulvinar::operators
