#include "models/lcnp/network.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace pulvinar::models::lcnp {
namespace {

using kernels::lcnp::Connections;
using kernels::lcnp::kField;
using kernels::lcnp::kMostLayers;
using kernels::lcnp::kTaps;
using kernels::lcnp::kWeightStep;

constexpr std::ptrdiff_t kMostWeights = 1 << 28;

/// Of the weights into a layer. The bias is each neuron's last.
std::vector<std::int64_t> tensor_shape(const Shape& shape, int layer) {
  if (layer == shape.layers) return {shape.outputs, shape.top().neurons() + 1};
  const auto [below, above] = shape.into(layer);
  return {above.side, above.side, above.hidden, below.inputs() + 1};
}

std::string tensor_name(const Shape& shape, int layer) {
  return layer == shape.layers ? "output" : fmt::format("layer{}", layer);
}

/// Calls `visit(place in the layer's tensor, place among the weights)` for each weight that exists.
template <class Visit>
void for_each_weight(const Shape& shape, int layer, const Visit& visit) {
  const std::ptrdiff_t start = shape.first_weight(layer);
  std::ptrdiff_t next = 0;
  if (layer == shape.layers) {
    const std::ptrdiff_t pitch = shape.output_pitch();
    for (int output = 0; output < shape.outputs; ++output) {
      for (int i = 0; i <= shape.top().neurons(); ++i) visit(next++, start + output * pitch + i);
    }
    return;
  }
  const Connections connections = shape.into(layer);
  const auto [below, above] = connections;
  for (int neuron = 0; neuron < above.side * above.side * above.hidden; ++neuron) {
    const int x = neuron / above.hidden % above.side;
    const int y = neuron / above.hidden / above.side;
    const std::ptrdiff_t first = start + connections.first(neuron % above.hidden, x, y);
    for (int i = 0; i < below.inputs(); ++i, ++next) {
      if (below.holds(x, i % kField) && below.holds(y, i % kTaps / kField)) {
        visit(next, first + below.input(i / kTaps, i % kTaps) * kWeightStep);
      }
    }
    visit(next++, first + below.inputs() * kWeightStep);
  }
}

int mix_rows(const Shape& shape) {
  return shape.colors == 1 ? 1 : shape.colors + 1;
}

}  // namespace

std::string shape_error(const Shape& shape) {
  const int halvings = shape.layers - 1;
  if (shape.side % (1 << halvings) != 0 || shape.top().side < kLeastSide) {
    return fmt::format("{} layers need a side that is a multiple of {}, and at least {}",
                       shape.layers, 1 << halvings, kLeastSide << halvings);
  }
  if (shape.maps % 2 != 0) return "the number of hidden maps must be even";
  if (shape.weight_count() > kMostWeights) {
    return fmt::format("the network would have {} million weights, and the limit is {} million",
                       shape.weight_count() / 1'000'000, kMostWeights / 1'000'000);
  }
  return {};
}

std::vector<float> initial_weights(const Shape& shape, Random random) {
  std::vector<float> weights(shape.weight_count());
  for (int layer = 1; layer <= shape.layers; ++layer) {
    const double reach = 1 / std::sqrt(tensor_shape(shape, layer).back() - 1);
    for_each_weight(shape, layer, [&](std::ptrdiff_t, std::ptrdiff_t place) {
      weights[place] = static_cast<float>(random.uniform(-reach, reach));
    });
  }
  return weights;
}

void store_weights(const Shape& shape, const std::vector<float>& weights, TensorFile& file) {
  for (int layer = 1; layer <= shape.layers; ++layer) {
    Tensor& tensor = file.tensors[tensor_name(shape, layer)];
    tensor.shape = tensor_shape(shape, layer);
    std::int64_t count = 1;
    for (const std::int64_t length : tensor.shape) count *= length;
    tensor.values.assign(count, 0);
    for_each_weight(shape, layer, [&](std::ptrdiff_t plain, std::ptrdiff_t place) {
      tensor.values[plain] = weights[place];
    });
  }
}

std::vector<float> open_weights(const Shape& shape, const TensorFile& file) {
  std::vector<const Tensor*> tensors;  // Check all tensors before allocating for the shape.
  for (int layer = 1; layer <= shape.layers; ++layer) {
    tensors.push_back(&file.tensor(tensor_name(shape, layer), tensor_shape(shape, layer)));
  }
  std::vector<float> weights(shape.weight_count());
  for (int layer = 1; layer <= shape.layers; ++layer) {
    for_each_weight(shape, layer, [&](std::ptrdiff_t plain, std::ptrdiff_t place) {
      weights[place] = tensors[layer - 1]->values[plain];
    });
  }
  return weights;
}

TensorFile store_network(const Network& network) {
  const Shape& shape = network.shape;
  TensorFile file;
  file.metadata = {{"side", std::to_string(shape.side)},
                   {"layers", std::to_string(shape.layers)},
                   {"maps", std::to_string(shape.maps)}};
  if (network.clutter) file.metadata["clutter"] = std::to_string(*network.clutter);
  Tensor& mix = file.tensors["mix"] = {{mix_rows(shape), 4}, {}};
  for (int i = 0; i < 4 * mix_rows(shape); ++i) {
    mix.values.push_back(network.encoding.mix[i / 4][i % 4]);
  }
  const auto& gains = network.encoding.edge_gains;
  file.tensors["edge_gains"] = {{shape.layers}, {gains.begin(), gains.begin() + shape.layers}};
  store_weights(shape, network.weights, file);
  return file;
}

Network open_network(const TensorFile& file, int classes, int colors) {
  const auto number = [&](std::string_view key, int least, int most) {
    return static_cast<int>(file.integer(key, least, most));
  };
  Network network;
  if (file.metadata.contains("clutter")) network.clutter = number("clutter", 0, classes - 1);
  const Shape shape{number("side", kLeastSide, kMostSide), number("layers", 1, kMostLayers),
                    number("maps", 2, kMostMaps), colors, network.clutter ? classes - 1 : classes};
  if (const std::string problem = shape_error(shape); !problem.empty()) throw Error(problem);
  network.shape = shape;
  const Tensor& mix = file.tensor("mix", {mix_rows(shape), 4});
  for (int i = 0; i < 4 * mix_rows(shape); ++i) network.encoding.mix[i / 4][i % 4] = mix.values[i];
  std::ranges::copy(file.tensor("edge_gains", {shape.layers}).values,
                    network.encoding.edge_gains.begin());
  network.weights = open_weights(shape, file);
  return network;
}

}  // namespace pulvinar::models::lcnp
