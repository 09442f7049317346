#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/lcnp/design.h"
#include "models/files/safetensors.h"
#include "models/recognition/random.h"

namespace pulvinar::models::lcnp {

using kernels::lcnp::Encoding;
using kernels::lcnp::Shape;

inline constexpr int kLeastSide = 4;  ///< Of any layer.
inline constexpr int kMostSide = 512;
inline constexpr int kMostMaps = 64;

/// A neural pyramid, on the host.
struct Network {
  Shape shape;
  Encoding encoding;

  /// A class with no output of its own: for its pictures, every output should be -1.
  std::optional<int> clutter;

  std::vector<float> weights;  ///< In the kernels' order.

  /// -1 for the clutter.
  [[nodiscard]] int output_of(int label) const {
    if (label == clutter) return -1;
    return clutter && label > *clutter ? label - 1 : label;
  }
};

/// Why a shape, each of whose numbers is within its limits, cannot be built; or nothing.
std::string shape_error(const Shape& shape);

/// Uniform within one over the root of a neuron's number of inputs.
std::vector<float> initial_weights(const Shape& shape, Random random);

/// Stores weights as tensors, in a layout that is independent of the kernels'.
void store_weights(const Shape& shape, const std::vector<float>& weights, TensorFile& file);
TensorFile store_network(const Network& network);

// The reverse of those. They throw Error with the cause alone.
std::vector<float> open_weights(const Shape& shape, const TensorFile& file);
Network open_network(const TensorFile& file, int classes, int colors);

}  // namespace pulvinar::models::lcnp
