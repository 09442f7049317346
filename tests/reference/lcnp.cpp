#include "reference/lcnp.h"

#include <cmath>
#include <functional>

namespace pulvinar::reference {
namespace {

using kernels::lcnp::BatchSample;
using kernels::lcnp::Loss;
using kernels::lcnp::Shape;

/// Every map of a layer: colours, hidden maps, edges. The output layer has a 1x1 map an output.
using Maps = std::vector<Grid>;

struct Neuron {
  int map;  ///< -1 for the constant 1 that a bias connects.
  int x;
  int y;
};

/// Calls `visit(from, to, place of the weight)` for each connection into a layer.
void for_each_connection(const Shape& shape, int layer,
                         const std::function<void(Neuron, Neuron, std::ptrdiff_t)>& visit) {
  const kernels::lcnp::LayerShape below = shape.layer(layer - 1);
  const std::ptrdiff_t start = shape.first_weight(layer);
  if (layer == shape.layers) {
    for (int output = 0; output < shape.outputs; ++output) {
      for (int i = 0; i <= below.neurons(); ++i) {
        const int map = i < below.neurons() ? i / (below.side * below.side) : -1;
        visit({map, i % below.side, i / below.side % below.side}, {output, 0, 0},
              start + output * shape.output_pitch() + i);
      }
    }
    return;
  }
  const kernels::lcnp::LayerShape above = shape.layer(layer);
  for (int i = 0; i < above.hidden * above.side * above.side; ++i) {
    const int hidden = i / (above.side * above.side);
    const Neuron to{shape.colors + hidden, i % above.side, i / above.side % above.side};
    const std::ptrdiff_t first = start + shape.into(layer).first(hidden, to.x, to.y);
    for (int input = 0; input < 16 * below.maps(); ++input) {
      const Neuron from{input / 16, 2 * to.x - 1 + input % 4, 2 * to.y - 1 + input / 4 % 4};
      if (from.x < 0 || from.y < 0 || from.x >= below.side || from.y >= below.side) continue;
      visit(from, to, first + below.input(from.map, input % 16) * kernels::lcnp::kWeightStep);
    }
    visit({-1, 0, 0}, to, first + below.inputs() * kernels::lcnp::kWeightStep);
  }
}

double value_of(const Maps& maps, Neuron neuron) {
  return neuron.map < 0 ? 1 : maps[neuron.map](neuron.x, neuron.y);
}

/// With zeros for the hidden maps.
Maps input_maps(const NeuralPyramid& net, int layer, const Maps& scaled) {
  const Size size = scaled[0].size;
  const auto mixed = [&](const std::array<float, 4>& factors) {
    return Grid::make(size, [&](int x, int y) {
      double sum = factors[3];
      for (std::size_t i = 0; i < scaled.size(); ++i) sum += factors[i] * scaled[i](x, y);
      return sum;
    });
  };
  Maps maps(net.shape.layer(layer).stored_maps(), Grid(size));
  for (int i = 0; i < net.shape.colors; ++i) maps[i] = mixed(net.encoding.mix[i]);
  const Grid grey = mixed(net.encoding.mix[net.shape.colors == 1 ? 0 : 3]);
  constexpr int kFilters[4][4] = {{-1, 1, 0, 0}, {-1, 0, 1, 0}, {-1, 0, 0, 1}, {0, 1, -1, 0}};
  for (const auto& filter : kFilters) {
    maps.push_back(Grid::make(size, [&](int x, int y) {
      double sum = 0;
      for (int i = 0; i < 4; ++i) sum += filter[i] * grey.repeated(x + i % 2, y + i / 2);
      return net.encoding.edge_gains[layer] * std::abs(sum);
    }));
  }
  return maps;
}

/// Of each layer, and last of the output layer.
std::vector<Maps> activations(const NeuralPyramid& net, Maps scaled, const BatchSample& sample) {
  const Shape& shape = net.shape;
  std::vector<Maps> layers;
  for (int layer = 0; layer < shape.layers; ++layer) {
    const int side = shape.side >> layer;
    for (Grid& color : scaled) {
      color = Grid::make({side, side}, [&](int x, int y) {
        if (layer > 0) return bilinear(color, 2 * x + 0.5, 2 * y + 0.5);
        return bilinear(color, ((x + 0.5) / side - sample.shift_x) * color.size.width - 0.5,
                        ((y + 0.5) / side - sample.shift_y) * color.size.height - 0.5);
      });
    }
    layers.push_back(input_maps(net, layer, scaled));
  }
  layers.emplace_back(shape.outputs, Grid({1, 1}));

  for (int layer = 1; layer <= shape.layers; ++layer) {
    for_each_connection(shape, layer, [&](Neuron from, Neuron to, std::ptrdiff_t place) {
      double& sum = layers[layer][to.map](to.x, to.y);
      sum += net.weights[place] * value_of(layers[layer - 1], from);
      if (from.map < 0) sum = std::tanh(sum);  // The bias comes last.
    });
  }
  return layers;
}

double target_of(const BatchSample& sample, int output) {
  return output == sample.target ? 1 : -1;
}

}  // namespace

std::vector<double> NeuralPyramid::outputs(const std::vector<Grid>& picture,
                                           const BatchSample& sample) const {
  const std::vector<Maps> layers = activations(*this, picture, sample);
  std::vector<double> values;
  for (const Grid& output : layers.back()) values.push_back(output(0, 0));
  return values;
}

double NeuralPyramid::loss(const std::vector<Grid>& picture, const BatchSample& sample,
                           Loss kind) const {
  double sum = 0;
  for (int output = 0; const double value : outputs(picture, sample)) {
    const double target = target_of(sample, output++);
    sum += kind == Loss::squared ? (target - value) * (target - value) / 2
                                 : -std::log((1 + target * value) / 2);
  }
  return sum;
}

void NeuralPyramid::add_gradient(const std::vector<Grid>& picture, const BatchSample& sample,
                                 Loss kind, std::vector<double>& sums) const {
  const std::vector<Maps> layers = activations(*this, picture, sample);
  Maps above = layers.back();  // The loss's derivative by each activation.
  for (int output = 0; output < shape.outputs; ++output) {
    const double target = target_of(sample, output);
    double& value = above[output](0, 0);
    value = kind == Loss::squared ? value - target : -target / (1 + target * value);
  }
  for (int layer = shape.layers; layer > 0; --layer) {
    Maps below(layers[layer - 1].size(), Grid(layers[layer - 1][0].size));
    for_each_connection(shape, layer, [&](Neuron from, Neuron to, std::ptrdiff_t place) {
      const double value = value_of(layers[layer], to);
      const double by_sum = value_of(above, to) * (1 - value * value);
      sums[place] += by_sum * value_of(layers[layer - 1], from);
      if (from.map >= 0) below[from.map](from.x, from.y) += by_sum * weights[place];
    });
    above = below;
  }
}

std::vector<std::ptrdiff_t> NeuralPyramid::places(int layer) const {
  std::vector<std::ptrdiff_t> all;
  for_each_connection(shape, layer,
                      [&](Neuron, Neuron, std::ptrdiff_t place) { all.push_back(place); });
  return all;
}

}  // namespace pulvinar::reference
