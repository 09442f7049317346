#pragma once

#include <memory>

#include "kernels/workspace.h"

namespace pulvinar::kernels {

struct Complex {
  float real = 0;
  float imaginary = 0;
};

/// Of `a` and the conjugate of `b`. Copies of whole numbers would keep a loop from being
/// vectorised.
constexpr void set_to_product(Complex& product, const Complex& a, const Complex& b) {
  const float real = a.real * b.real + a.imaginary * b.imaginary;
  const float imaginary = a.imaginary * b.real - a.real * b.imaginary;
  product.real = real;
  product.imaginary = imaginary;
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
