#include "fuzzer.h"
#include "models/gaze/gaze_model.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  namespace fuzz = pulvinar::fuzz;
  pulvinar::models::GazeModel model;
  fuzz::accepts([&] { model = pulvinar::models::parse_gaze_model(fuzz::as_text(data, size)); });
  for (int number = 1; const auto& layer : model.network.layers) {
    fuzz::require(layer.input < number && layer.skip.value_or(0) < number, "a layer looks back");
    fuzz::require(
        number == 1 || model.network.layers[layer.input - 1].channels == layer.input_channels,
        "a layer takes the channels that its input has");
    ++number;
  }
  return 0;
}
