#pragma once

#include <memory>

#include "core/image_view.h"
#include "kernels/cpu/plane.h"

struct fftwf_plan_s;

// Fourier transforms, not normalised. Complex planes hold pairs of floats. This is
// the only use of FFTW, which is under the GPL.
namespace pulvinar::kernels::cpu {

/// From a real plane to the columns of its spectrum whose frequency is not negative.
class ForwardFft {
 public:
  ForwardFft(Size size, ImageView<float> image, ImageView<float> spectrum);
  void run() const;

 private:
  std::shared_ptr<fftwf_plan_s> plan_;
};

/// Transforms a complex plane of its own in place.
class InverseFft {
 public:
  explicit InverseFft(Size size);

  [[nodiscard]] ImageView<float> plane() const { return plane_.view(); }
  void run() const;

 private:
  Plane plane_;
  Plane turned_;
  std::shared_ptr<fftwf_plan_s> columns_;
  std::shared_ptr<fftwf_plan_s> rows_;
};

/// Transforms complex lines of one length in place. Any number of threads may use it at once.
class InverseLineFft {
 public:
  explicit InverseLineFft(int length);

  /// `line` starts on a 64-byte boundary.
  void run(float* line) const;

 private:
  std::shared_ptr<fftwf_plan_s> plan_;
};

}  // namespace pulvinar::kernels::cpu
