#pragma once

#include <array>
#include <vector>

#include "kernels/cpu/fft.h"
#include "kernels/cpu/plane.h"
#include "kernels/gabor/design.h"

namespace pulvinar::kernels::cpu {

/// Half as wide as the padded frame. The fine ones are half as high, the coarse ones a quarter.
using GaborEnergies = std::array<Plane, gabor::kFilters>;

/// From a frame to the energy of each filter's response.
class GaborFilters {
 public:
  explicit GaborFilters(const gabor::Design& design);

  const GaborEnergies& run(ImageView<const float> luma);

 private:
  struct Transforms {
    InverseFft coarse;
    InverseFft fine;
  };

  [[nodiscard]] ImageView<float> positive_frequencies() const;
  void transform_retina(ImageView<const float> luma);
  void filter_orientation(int orientation, const Transforms& inverse);

  const gabor::Design& design_;
  Plane column_mask_;
  Plane column_gains_;  ///< A row a filter, each gain twice, to multiply complex numbers.
  Plane retina_;
  Plane spectrum_;  ///< Complex, with the zero frequency in the middle of each row.
  ForwardFft forward_;
  std::vector<Transforms> inverses_;  ///< One for each orientation that is filtered at a time.
  GaborEnergies energies_;
};

/// From the energies to the map: interactions, normalisation and sum.
class GaborCombiner {
 public:
  explicit GaborCombiner(const gabor::Design& design);

  void run(const GaborEnergies& energies, ImageView<float> map);

  /// One filter's map after the interactions, at half size with wrapped margins.
  struct FeatureMap {
    Plane values;
    std::vector<float> row_maxima;
    std::vector<float> row_sums;
    gabor::Normalisation normalisation;
  };
  using FeatureMaps = std::array<FeatureMap, gabor::kFilters>;

 private:
  FeatureMaps features_{};
};

}  // namespace pulvinar::kernels::cpu
