#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "core/image_view.h"
#include "devices/device.h"
#include "kernels/lcnp/design.h"

namespace pulvinar::kernels {
namespace lcnp {

/// One picture of a mini-batch.
struct BatchSample {
  int picture = 0;
  int target = -1;    ///< The output that should be 1. All others should be -1.
  float shift_x = 0;  ///< As a share of the side.
  float shift_y = 0;
};

enum class Loss {
  cross_entropy,  ///< -log((1 + target x output) / 2)
  squared,        ///< (target - output)^2 / 2
};

/// Each weight becomes `keep` times itself, less its layer's rate times the gradient of the loss,
/// summed over the outputs and the mini-batch.
struct Step {
  std::array<float, kMostLayers + 1> rates{};  ///< By the layer that the weights lead into.
  float keep = 1;
  Loss loss = Loss::cross_entropy;
};

}  // namespace lcnp

/// Uetz and Behnke's locally connected neural pyramid. Every pointer is to the device's memory, and
/// `count` is from 1 to the capacity that it was made with.
class NeuralPyramid {
 public:
  virtual ~NeuralPyramid() = default;

  /// Scales the pictures to the lowest layer, and gives the outputs for each sample in turn.
  /// `pictures` has a plane for each colour of each.
  virtual void forward(const float* weights, Planes<const std::uint8_t> pictures,
                       const lcnp::BatchSample* samples, int count, float* outputs) = 0;

  /// Backpropagates the error of the last `forward`, whose arguments these are.
  virtual void learn(float* weights, const lcnp::BatchSample* samples, int count,
                     const float* outputs, const lcnp::Step& step) = 0;
};

namespace cpu {
std::unique_ptr<NeuralPyramid> make_neural_pyramid(devices::Queue& queue, const lcnp::Shape& shape,
                                                   const lcnp::Encoding& encoding, int capacity);
}
namespace cuda {
std::unique_ptr<NeuralPyramid> make_neural_pyramid(devices::Queue& queue, const lcnp::Shape& shape,
                                                   const lcnp::Encoding& encoding, int capacity);
}

}  // namespace pulvinar::kernels
