#pragma once

#include <memory>

#include "kernels/workspace.h"

namespace pulvinar::kernels {

struct Complex {
  float real = 0;
  float imaginary = 0;
};

constexpr Complex times_conjugate(Complex a, Complex b) {
  return {a.real * b.real + a.imaginary * b.imaginary, a.imaginary * b.real - a.real * b.imaginary};
}

/// Fourier transforms of the rows of planes of one size, with a positive exponent, not normalised.
class RowFft {
 public:
  virtual ~RowFft() = default;

  /// In place. The planes' width is a power of two, and they start on a 64-byte boundary.
  virtual void run(Planes<Complex> planes) = 0;
};

namespace cpu {
std::unique_ptr<RowFft> make_row_fft(devices::Queue& queue, Size plane);
}
namespace cuda {
std::unique_ptr<RowFft> make_row_fft(devices::Queue& queue, Size plane);
}

}  // namespace pulvinar::kernels
