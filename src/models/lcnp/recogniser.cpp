#include "models/lcnp/recogniser.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "devices/plane_batch.h"
#include "kernels/kernel_table.h"
#include "kernels/lcnp/neural_pyramid.h"

namespace pulvinar::models::lcnp {
namespace {

/// Works on one device: sharing out a batch would take as long as running it.
class PyramidClassifier final : public Classifier {
 public:
  PyramidClassifier(const Network& network, devices::Queue& queue)
      : network_(network),
        queue_(queue),
        weights_(queue.device().memory(), {static_cast<int>(network.weights.size()), 1}, 1),
        samples_(queue.device().memory(), {kPassPictures, 1}, 1),
        pyramid_(kernels::kernels_for(queue.device())
                     .make_neural_pyramid(queue, network.shape, network.encoding, kPassPictures)) {
    std::array<kernels::lcnp::BatchSample, kPassPictures> in_order;
    for (int i = 0; i < kPassPictures; ++i) in_order[i].picture = i;
    queue.copy(samples_.data(), in_order.data(), samples_.bytes());
    queue.copy(weights_.data(), network.weights.data(), weights_.bytes());
    queue.finish();
  }

  std::vector<Classification> classify(const ImageBatch& images) override {
    const Shape& shape = network_.shape;
    if (images.channels != shape.colors) {
      throw Error("the pictures have other channels than the recogniser was trained on");
    }
    const int count = images.count();
    if (count == 0) return {};
    if (count > outputs_.size().height) {
      outputs_ = {queue_.device().memory(), {shape.outputs, count}, 1};
    }
    for (int first = 0; first < count; first += kPassPictures) {
      const int length = std::min(kPassPictures, count - first);
      pyramid_->forward(weights_.data(),
                        images.planes.slice(first * shape.colors, length * shape.colors),
                        samples_.data(), length, outputs_[0].row(first));
    }
    const std::size_t each = shape.outputs;
    std::vector<float> outputs(count * each);
    queue_.copy(outputs.data(), outputs_.data(), sizeof(float) * outputs.size());
    queue_.finish();

    std::vector<Classification> classifications;
    classifications.reserve(count);
    for (int i = 0; i < count; ++i) {
      classifications.push_back(
          classification_of(network_, std::span(outputs).subspan(i * each, each)));
    }
    return classifications;
  }

 private:
  static constexpr int kPassPictures = 16;

  const Network& network_;
  devices::Queue& queue_;
  devices::PlaneBatch<float> weights_;
  devices::PlaneBatch<kernels::lcnp::BatchSample> samples_;
  devices::PlaneBatch<float> outputs_;
  std::unique_ptr<kernels::NeuralPyramid> pyramid_;  ///< Last: its destructor waits for the queue.
};

class PyramidRecogniser final : public Recogniser {
 public:
  PyramidRecogniser(Network network, std::vector<std::string> classes, InputShape input)
      : network_(std::move(network)), classes_(std::move(classes)), input_(input) {}

  [[nodiscard]] std::string_view family() const override { return "lcnp"; }
  [[nodiscard]] const std::vector<std::string>& classes() const override { return classes_; }
  [[nodiscard]] InputShape input() const override { return input_; }
  [[nodiscard]] TensorFile store() const override { return store_network(network_); }

  [[nodiscard]] std::unique_ptr<Classifier> load(Queues queues) const override {
    return std::make_unique<PyramidClassifier>(network_, *queues[0]);
  }

  [[nodiscard]] std::shared_ptr<const Recogniser> with_class(const std::string& /*name*/,
                                                             std::span<const Example> /*examples*/,
                                                             Queues /*queues*/) const override {
    throw UsageError(
        "an lcnp recogniser cannot learn a class from a few pictures; train it anew with them, or "
        "use an hmax one");
  }

 private:
  Network network_;
  std::vector<std::string> classes_;
  InputShape input_;
};

}  // namespace

Classification classification_of(const Network& network, std::span<const float> outputs) {
  Classification classification;
  classification.scores.assign(outputs.begin(), outputs.end());
  float strongest = -1;
  float total = 0;
  const auto likelihood = [](float output) { return (output + 1) / 2; };
  for (float& score : classification.scores) {
    if (std::isnan(score)) score = -1;  // A file's weights may overflow.
    strongest = std::max(strongest, score);
    total += likelihood(score);
  }
  classification.known = strongest > 0;
  classification.confidence = likelihood(strongest) / std::max(total, 1.0F);
  if (network.clutter)
    classification.scores.insert(classification.scores.begin() + *network.clutter, 0);
  classification.label = static_cast<int>(std::ranges::max_element(classification.scores) -
                                          classification.scores.begin());
  if (network.clutter && !classification.known) {
    classification.label = *network.clutter;
    classification.confidence = 1 - likelihood(strongest);
  }
  return classification;
}

std::shared_ptr<const Recogniser> make_recogniser(Network network, std::vector<std::string> classes,
                                                  InputShape input) {
  return std::make_shared<PyramidRecogniser>(std::move(network), std::move(classes), input);
}

}  // namespace pulvinar::models::lcnp
