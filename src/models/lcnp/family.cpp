#include "models/lcnp/family.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/error.h"
#include "models/lcnp/encoding.h"
#include "models/lcnp/recogniser.h"
#include "models/lcnp/training.h"
#include "models/recognition/class_names.h"

namespace pulvinar::models {
namespace lcnp {
namespace {

constexpr std::array kParameters{
    Parameter::integer("side", {kLeastSide, kMostSide}, "256",
                       "Side of the lowest layer, to which pictures are stretched"),
    Parameter::integer("layers", {1, kernels::lcnp::kMostLayers}, "5",
                       "Layers below the output, each half as wide as the last"),
    Parameter::integer("maps", {2, kMostMaps}, "2",
                       "Hidden maps in the second layer, an even number; each layer doubles it"),
    Parameter::integer("epochs", {1, 100'000}, "15", "Passes over the examples"),
    Parameter::integer("batch", {1, 1024}, "16", "Pictures in a step, over all devices"),
    Parameter::number("rate", {0.001, 100}, "1", "Multiplies the learning rates"),
    Parameter::flag("plain",
                    "Train as the paper does, by squared error at fixed rates: it takes longer"),
    Parameter::number("shift", {0, 0.5}, "0.05",
                      "The most that a picture is moved in training, as a share of its side"),
};

Shape chosen_shape(const ParameterValues& values, int colors, int outputs) {
  const Shape shape{values.integer("side"), values.integer("layers"), values.integer("maps"),
                    colors, outputs};
  if (const std::string problem = shape_error(shape); !problem.empty()) {
    throw UsageError(problem + "; change --side, --layers or --maps");
  }
  return shape;
}

TrainingSchedule chosen_schedule(const ParameterValues& values) {
  return {values.integer("epochs"), values.integer("batch"), values.number("rate"),
          values.flag("plain"), values.number("shift")};
}

/// Small pictures stay small, and are stretched on the device.
InputShape pyramid_input(const ParameterValues& values, bool in_color, Size usual) {
  const Shape shape = chosen_shape(values, in_color ? 3 : 1, 1);
  const int side = std::clamp(std::max(usual.width, usual.height), kLeastSide, shape.side);
  return {InputShape::Fit::square, side, shape.colors};
}

std::shared_ptr<const Recogniser> train_pyramid(const Examples& examples,
                                                const ParameterValues& values,
                                                const Training& training) {
  const std::vector<std::string>& classes = examples.classes;
  Network network;
  const auto clutter = std::ranges::find_if(classes, is_background_name);
  if (clutter != classes.end()) network.clutter = static_cast<int>(clutter - classes.begin());
  const int outputs = static_cast<int>(classes.size()) - (network.clutter ? 1 : 0);
  network.shape = chosen_shape(values, examples.shape.channels, outputs);
  network.encoding = fit_encoding(examples, network.shape);
  if (!train_network(network, examples, chosen_schedule(values), training)) return nullptr;
  return make_recogniser(std::move(network), classes, examples.shape);
}

std::shared_ptr<const Recogniser> open_pyramid(const TensorFile& file,
                                               std::vector<std::string> classes, InputShape input) {
  Network network = open_network(file, static_cast<int>(classes.size()), input.channels);
  if (input.fit != InputShape::Fit::square || input.side > network.shape.side) {
    throw Error("its input does not fit its lowest layer");
  }
  return make_recogniser(std::move(network), std::move(classes), input);
}

constexpr Family kFamily{"lcnp",        "A locally connected neural pyramid, for many examples",
                         kParameters,   pyramid_input,
                         train_pyramid, open_pyramid};

}  // namespace
}  // namespace lcnp

const Family& lcnp_family() {
  return lcnp::kFamily;
}

}  // namespace pulvinar::models
