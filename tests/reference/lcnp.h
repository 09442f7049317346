#pragma once

#include <vector>

#include "kernels/lcnp/neural_pyramid.h"
#include "reference/grid.h"

namespace pulvinar::reference {

/// The neural pyramid's twin. Its weights lie where the kernels' do.
struct NeuralPyramid {
  kernels::lcnp::Shape shape;
  kernels::lcnp::Encoding encoding;
  std::vector<double> weights;

  /// `picture` has a grid for each colour.
  [[nodiscard]] std::vector<double> outputs(const std::vector<Grid>& picture,
                                            const kernels::lcnp::BatchSample& sample) const;

  [[nodiscard]] double loss(const std::vector<Grid>& picture,
                            const kernels::lcnp::BatchSample& sample,
                            kernels::lcnp::Loss kind) const;

  /// Adds the gradient of that loss to `sums`.
  void add_gradient(const std::vector<Grid>& picture, const kernels::lcnp::BatchSample& sample,
                    kernels::lcnp::Loss kind, std::vector<double>& sums) const;

  /// The places of the weights into a layer that connect something. All others must be zero.
  [[nodiscard]] std::vector<std::ptrdiff_t> places(int layer) const;
};

}  // namespace pulvinar::reference
