#pragma once

#include "kernels/chirplet/row_fft.h"

/// The steps of the chirplet transform that lie around its Fourier transforms. Those have a
/// positive exponent, so what goes into them is conjugated.
namespace pulvinar::kernels::chirplet {

/// Adds Hilbert's transform as the imaginary part, which removes the negative frequencies.
struct MakeAnalytic {
  static constexpr int kCost = 64;

  const float* samples;  ///< They go on for `2 * tap_count` before and after the places.
  const float* taps;     ///< At distances 1, 3, 5...
  int tap_count;
  Complex* signal;

  constexpr void operator()(int x, int /*y*/, int /*layer*/) const {
    float sum = 0;
    for (int i = 0; i < tap_count; ++i) {
      sum += taps[i] * (samples[x - 2 * i - 1] - samples[x + 2 * i + 1]);
    }
    signal[x] = {samples[x], sum};
  }
};

/// Takes each chirplet's sweep out of each stretch of the signal. A place is a sample, its row a
/// rate, and its layer a stretch.
struct Dechirp {
  static constexpr int kCost = 1;

  const Complex* signal;  ///< It goes on for a whole row from each stretch's start.
  int hop;
  ImageView<const Complex> chirplets;
  Planes<Complex> rows;

  [[nodiscard]] constexpr auto along(int rate, int stretch) const {
    return
        [chirplet = chirplets.row(rate), start = signal + stretch * hop,
         out = rows[stretch].row(rate)](int x) { set_to_product(out[x], chirplet[x], start[x]); };
  }
};

/// The products of samples on either side of a moment, whose spectrum is that moment's row of the
/// Wigner-Ville distribution. A place is a lag, with the negative ones in the second half.
struct Correlate {
  static constexpr int kCost = 2;
  static constexpr int kStep = 2;  ///< Samples from one moment to the next.

  const Complex* signal;  ///< It goes on for half a row before and after the moments.
  const float* window;
  ImageView<Complex> rows;

  constexpr void operator()(int x, int moment, int /*layer*/) const {
    const int lag = 2 * x < rows.size.width ? x : x - rows.size.width;
    Complex product;
    set_to_product(product, signal[kStep * moment - lag], signal[kStep * moment + lag]);
    rows(x, moment) = {window[x] * product.real, window[x] * product.imaginary};
  }
};

struct TakePower {
  static constexpr int kCost = 1;

  Planes<const Complex> spectra;
  Planes<float> powers;

  constexpr void operator()(int x, int y, int layer) const {
    const Complex& value = spectra[layer](x, y);
    powers[layer](x, y) = value.real * value.real + value.imaginary * value.imaginary;
  }
};

struct TakeRealPart {
  static constexpr int kCost = 1;

  ImageView<const Complex> spectra;
  ImageView<float> parts;

  constexpr void operator()(int x, int y, int /*layer*/) const { parts(x, y) = spectra(x, y).real; }
};

}  // namespace pulvinar::kernels::chirplet
