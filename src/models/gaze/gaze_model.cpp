#include "models/gaze/gaze_model.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "kernels/gaze/cells.h"
#include "models/files/safetensors.h"

namespace pulvinar::models {
namespace {

using kernels::NetworkLayer;

constexpr std::string_view kGazeFormat = "pulvinar-gaze";
constexpr int kFusionWeights = sizeof(kernels::GazeWeights) / sizeof(float);
constexpr float kLargestFusionWeight = 1e18F;  // Products of two stay finite.
constexpr int kLongestLag = 32;
constexpr std::size_t kMostNetworkLayers = 64;
constexpr std::uintmax_t kLargestModelBytes = 64 << 20;

std::string metadata_of(const TensorFile& file, std::string_view key) {
  const auto found = file.metadata.find(key);
  return found == file.metadata.end() ? "" : found->second;
}

const Tensor& tensor_of(const TensorFile& file, const std::string& name) {
  const auto found = file.tensors.find(name);
  if (found == file.tensors.end()) throw Error(fmt::format("it has no tensor '{}'", name));
  return found->second;
}

struct ResultShape {
  int channels;  ///< As in the file, before padding.
  int halvings;
};

/// A tensor of `rows` x `columns`, with zeros added up to `padded`.
std::vector<float> padded_matrix(const TensorFile& file, const std::string& name, int rows,
                                 int columns, Size padded) {
  const Tensor& tensor = tensor_of(file, name);
  if (tensor.shape.empty() || tensor.shape.back() != columns ||
      std::ssize(tensor.values) != std::ptrdiff_t{rows} * columns) {
    throw Error(fmt::format("its tensor '{}' is not {} x {}", name, rows, columns));
  }
  std::vector<float> values(padded.area());
  for (std::ptrdiff_t row = 0; row < rows; ++row) {
    std::copy_n(tensor.values.begin() + row * columns, columns,
                values.begin() + row * padded.width);
  }
  return values;
}

/// Reads the next layer, and adds its result's shape to those before it.
NetworkLayer parse_layer(const TensorFile& file, const nlohmann::json& entry,
                         std::vector<ResultShape>& shapes) {
  const int number = static_cast<int>(shapes.size());
  const std::string name = fmt::format("layer{}", number);
  const auto require = [&](bool holds) {
    if (!holds) throw Error(fmt::format("its {} does not fit the layers before it", name));
  };
  const auto integer = [&](const char* key, int least, int most) {
    require(entry.at(key).is_number_integer() && entry.at(key) >= least && entry.at(key) <= most);
    return entry.at(key).get<int>();
  };
  const bool first = number == 1;
  NetworkLayer layer;
  layer.input = integer("input", first ? 0 : 1, number - 1);
  layer.stride = integer("stride", 1, first ? 1 : 2);
  const ResultShape input = shapes[layer.input];
  const ResultShape shape{integer("channels", 1, NetworkLayer::kMostChannels),
                          input.halvings + layer.stride - 1};
  if (!entry.at("skip").is_null()) {
    layer.skip = integer("skip", 1, number - 1);
    const int further = shapes[*layer.skip].halvings - shape.halvings;
    require(shapes[*layer.skip].channels == shape.channels && (further == 0 || further == 1));
  }
  shapes.push_back(shape);

  layer.input_channels =
      first ? input.channels : round_up(input.channels, NetworkLayer::kChannelMultiple);
  layer.channels = round_up(shape.channels, NetworkLayer::kChannelMultiple);
  if (!first)
    layer.filter =
        padded_matrix(file, name + ".filter", 9, input.channels, {layer.input_channels, 9});
  layer.mix = padded_matrix(file, name + ".mix", input.channels, shape.channels,
                            {layer.channels, layer.input_channels});
  layer.bias = padded_matrix(file, name + ".bias", 1, shape.channels, {layer.channels, 1});
  return layer;
}

std::vector<NetworkLayer> parse_layers(const TensorFile& file, int cell_channels) {
  std::vector<NetworkLayer> layers;
  std::vector<ResultShape> shapes{{cell_channels, 0}};
  try {
    const auto entries = nlohmann::json::parse(metadata_of(file, "layers"));
    if (entries.size() > kMostNetworkLayers)
      throw Error(fmt::format("it has over {} layers", kMostNetworkLayers));
    for (const auto& entry : entries) layers.push_back(parse_layer(file, entry, shapes));
  } catch (const nlohmann::json::exception&) {
    throw Error("its list of layers is damaged");
  }
  if (shapes.back().channels != 4 || shapes.back().halvings != 1) {
    throw Error("its last layer does not give four channels at half size");
  }
  return layers;
}

std::vector<int> parse_lags(const TensorFile& file) {
  const auto entries = nlohmann::json::parse(metadata_of(file, "lags"), nullptr, false);
  if (!entries.is_array()) throw Error("its list of lags is damaged");
  std::vector<int> lags;
  for (const auto& entry : entries) {
    if (lags.size() == kernels::GazeNetwork::kMostLags || !entry.is_number_integer() ||
        entry <= (lags.empty() ? 0 : lags.back()) || entry > kLongestLag) {
      throw Error(fmt::format("its lags are not at most {} rising numbers from 1 to {}",
                              kernels::GazeNetwork::kMostLags, kLongestLag));
    }
    lags.push_back(entry.get<int>());
  }
  return lags;
}

/// The file has the first `count` weights.
kernels::GazeWeights parse_fusion(const TensorFile& file, int count) {
  std::array<float, kFusionWeights> values{};
  std::ranges::copy(padded_matrix(file, "fusion", 1, count, {count, 1}), values.begin());
  const auto weights = std::bit_cast<kernels::GazeWeights>(values);
  if (std::ranges::any_of(values,
                          [](float value) { return std::abs(value) > kLargestFusionWeight; })) {
    throw Error("a weight of its fusion is far too large");
  }
  if (weights.centre_share < 0 || weights.centre_share > 1) {
    throw Error("the centre's share of its fusion is not from 0 to 1");
  }
  if (weights.still_knee <= 0 || weights.moving_knee <= 0 || weights.moving_share < 0) {
    throw Error("a knee of its fusion is not positive");
  }
  return weights;
}

// GCC 12 destroys a nested aggregate twice if a later initialiser throws, so these use none.

GazeModel parse_version_one(const TensorFile& file) {
  GazeModel model;
  model.network.layers = parse_layers(file, kernels::gaze::kStillChannels);
  model.fusion = parse_fusion(file, 9);
  model.steady_frames = 5;
  return model;
}

GazeModel parse_version_two(const TensorFile& file) {
  GazeModel model;
  model.network.lags = parse_lags(file);
  model.network.layers =
      parse_layers(file, kernels::gaze::cell_channels(model.network.lags.size()));
  model.network.shift_invariant = true;
  model.fusion = parse_fusion(file, kFusionWeights);
  model.steady_frames = 10;
  return model;
}

}  // namespace

GazeModel parse_gaze_model(std::string_view bytes) {
  const TensorFile file = parse_safetensors(bytes);
  if (metadata_of(file, "format") != kGazeFormat)
    throw Error("it holds no gaze model of Pulvinar's");
  const std::string version = metadata_of(file, "version");
  if (version == "1") return parse_version_one(file);
  if (version != "2") {
    throw Error(fmt::format("its format is version {}, which needs a newer Pulvinar", version));
  }
  return parse_version_two(file);
}

GazeModel read_gaze_model(const std::string& path) {
  std::error_code problem;
  const std::uintmax_t size = std::filesystem::file_size(path, problem);
  if (problem) {
    throw UsageError(
        fmt::format("cannot read the model '{}': {}; use gaze, classic, novelty or a model's file",
                    path, problem.message()));
  }
  try {
    if (size > kLargestModelBytes) throw Error("it is far larger than any gaze model");
    std::string bytes(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
      throw Error("it cannot be read");
    }
    return parse_gaze_model(bytes);
  } catch (const Error& error) {
    throw Error(fmt::format("cannot use the model '{}': {}; give another file, or --model gaze",
                            path, error.what()));
  }
}

}  // namespace pulvinar::models
