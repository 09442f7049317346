#include <cmath>
#include <vector>

#include "kernels/cpu/parallel.h"
#include "kernels/lcnp/steps_cpu.h"

namespace pulvinar::kernels::cpu {
namespace {

class CpuNeuralPyramid final : public NeuralPyramid {
 public:
  CpuNeuralPyramid(devices::Queue& queue, const lcnp::Shape& shape, const lcnp::Encoding& encoding,
                   int capacity)
      : shape_(shape),
        encoding_(encoding),
        activity_(queue, shape, encoding, capacity),
        pitch_(shape.output_pitch()),
        factors_(static_cast<std::size_t>(capacity) * shape.outputs),
        feature_errors_(capacity * pitch_) {}

  void forward(const float* weights, Planes<const std::uint8_t> pictures,
               const lcnp::BatchSample* samples, int count, float* outputs) override {
    encode_pictures(activity_, encoding_, pictures, samples, count);
    for (int index = 1; index < shape_.layers; ++index) {
      propagate_up(layer(index - 1), layer(index), weights + shape_.first_weight(index), count);
    }
    const float* output_weights = weights + shape_.first_weight(shape_.layers);
    for_each_index(count, pitch_ * shape_.outputs, [&](int picture) {
      const lcnp::Layer top = activity_.layers.back();
      float* features = activity_.features + picture * pitch_;
      float* next = features;
      for (int row = 0; row < top.maps() * top.side; ++row) {
        const int map = row / top.side;
        const int y = row % top.side;
        for (int x = 0; x < top.side; ++x) *next++ = activation(top, picture, map, x, y);
      }
      for (int output = 0; output < shape_.outputs; ++output) {
        outputs[picture * shape_.outputs + output] =
            std::tanh(dot_product(output_weights + output * pitch_, features, pitch_));
      }
    });
  }

  void learn(float* weights, const lcnp::BatchSample* samples, int count, const float* outputs,
             const lcnp::Step& step) override {
    const auto error = [&](int picture, int output) {
      return output_error(step.loss, samples[picture], output,
                          outputs[picture * shape_.outputs + output]);
    };
    float* output_weights = weights + shape_.first_weight(shape_.layers);
    for_each_index(count, pitch_ * shape_.outputs, [&](int picture) {
      float* errors = &factors_[picture * shape_.outputs];
      for (int output = 0; output < shape_.outputs; ++output) {
        errors[output] = error(picture, output);
      }
      backpropagate_top(picture, output_weights, errors);
    });
    for_each_index(shape_.outputs, pitch_ * count, [&](int output) {
      float* factors = &factors_[output * count];
      for (int picture = 0; picture < count; ++picture) {
        factors[picture] = step.rates[shape_.layers] * error(picture, output);
      }
      add_rows(output_weights + output * pitch_, pitch_, step.keep,
               {activity_.features, pitch_, count}, factors);
    });
    for (int index = shape_.layers - 1; index > 0; --index) {
      float* into = weights + shape_.first_weight(index);
      if (index > 1) propagate_down(layer(index - 1), layer(index), into, count);
      adjust_weights(layer(index - 1), layer(index), into, count, step.rates[index], step.keep);
    }
  }

 private:
  [[nodiscard]] const lcnp::Layer& layer(int index) const { return activity_.layers[index]; }

  void backpropagate_top(int picture, const float* output_weights, const float* output_errors) {
    const lcnp::Layer top = activity_.layers.back();
    float* feature_errors = &feature_errors_[picture * pitch_];
    add_rows(feature_errors, pitch_, 0, {output_weights, pitch_, shape_.outputs}, output_errors);
    const float* features = activity_.features + picture * pitch_;
    for (int map = 0; map < top.hidden; ++map) {
      for (int y = 0; y < top.side; ++y) {
        const int first = ((top.colors + map) * top.side + y) * top.side;
        float* errors = top.error_row(picture, map, y);
        for (int x = 0; x < top.side; ++x) {
          errors[x] = feature_errors[first + x] * lcnp::slope_at(features[first + x]);
        }
      }
    }
  }

  lcnp::Shape shape_;
  lcnp::Encoding encoding_;
  lcnp::Activity activity_;
  std::ptrdiff_t pitch_;
  std::vector<float> factors_;
  std::vector<float> feature_errors_;  ///< Propagated back from the outputs, per picture.
};

}  // namespace

std::unique_ptr<NeuralPyramid> make_neural_pyramid(devices::Queue& queue, const lcnp::Shape& shape,
                                                   const lcnp::Encoding& encoding, int capacity) {
  return std::make_unique<CpuNeuralPyramid>(queue, shape, encoding, capacity);
}

}  // namespace pulvinar::kernels::cpu
