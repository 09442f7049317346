#include "models/recognition/onnx_recogniser.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/error.h"
#include "kernels/kernel_table.h"
#include "models/detection/class_lists.h"
#include "models/onnx/image_input.h"
#include "models/recognition/background.h"
#include "models/recognition/class_names.h"

namespace pulvinar::models {
namespace {

struct ClassifierNetwork {
  std::filesystem::path file;
  kernels::InputFormat input;
  std::optional<int> fixed_batch;
  std::string output;
  std::vector<std::string> classes{};
};

/// Some networks end in a softmax, and others leave that to their users.
Classification classification_of(std::span<const float> scores) {
  const float sum = std::reduce(scores.begin(), scores.end());
  const bool are_probabilities = std::ranges::min(scores) >= 0 && std::abs(sum - 1) < 0.01F;
  const auto best = std::ranges::max_element(scores);
  std::vector<float> chances(scores.begin(), scores.end());
  if (!are_probabilities) {
    for (float& chance : chances) chance = std::exp(chance - *best);
    const float total = std::reduce(chances.begin(), chances.end());
    for (float& chance : chances) chance /= total;
  }
  const auto label = static_cast<int>(best - scores.begin());
  const bool known = std::isfinite(chances[label]);
  return {label, known ? std::min(chances[label], 1.0F) : 0, known, std::move(chances)};
}

class OnnxClassifier final : public Classifier {
 public:
  OnnxClassifier(const ClassifierNetwork& network, devices::Queue& queue)
      : network_(network),
        batch_(network.fixed_batch.value_or(queue.device().shares_host_memory() ? 1 : kBatchOnGpu)),
        images_(queue.device().memory().acquire(batch_ * network.input.bytes())),
        writer_(kernels::kernels_for(queue.device()).make_input_writer(queue)),
        session_(onnx::open_session(network.file, queue, 0)) {
    const std::vector<std::byte> zeros(batch_ * network.input.bytes());  // For short batches.
    queue.copy(images_.get(), zeros.data(), zeros.size());
    queue.finish();
  }

  std::vector<Classification> classify(const ImageBatch& images) override {
    const onnx::Input input = onnx::image_input(*session_, network_.input, batch_, images_.get());
    std::vector<Classification> results;
    for (int first = 0; first < images.count(); first += batch_) {
      const int count = std::min(batch_, images.count() - first);
      writer_->normalise(images.planes.slice(3 * first, 3 * count), network_.input, images_.get());
      const onnx::Output scores = session_->run({&input, 1}, {&network_.output, 1}).front();
      const std::size_t classes = network_.classes.size();
      if (scores.values.size() != batch_ * classes) {
        throw Error(
            fmt::format("{} gives no scores for each image of a batch", network_.file.string()));
      }
      for (int image = 0; image < count; ++image) {
        results.push_back(classification_of(scores.values.subspan(image * classes, classes)));
      }
    }
    return results;
  }

 private:
  static constexpr int kBatchOnGpu = 16;

  const ClassifierNetwork& network_;
  int batch_;
  devices::Buffer images_;
  std::unique_ptr<kernels::InputWriter> writer_;
  std::unique_ptr<onnx::Session> session_;
};

class OnnxRecogniser final : public Recogniser {
 public:
  explicit OnnxRecogniser(ClassifierNetwork network) : network_(std::move(network)) {}

  [[nodiscard]] std::string_view family() const override { return "onnx"; }
  [[nodiscard]] const std::vector<std::string>& classes() const override {
    return network_.classes;
  }
  [[nodiscard]] InputShape input() const override {
    return {InputShape::Fit::square, network_.input.size.width, 3};
  }

  [[nodiscard]] std::unique_ptr<Classifier> load(Queues queues) const override {
    return std::make_unique<OnnxClassifier>(network_, *queues.front());
  }

  [[nodiscard]] std::shared_ptr<const Recogniser> with_class(const std::string& /*name*/,
                                                             std::span<const Example> /*examples*/,
                                                             Queues /*queues*/) const override {
    throw UsageError("an ONNX classifier cannot learn; use a model of 'pulvinar train'");
  }

  [[nodiscard]] TensorFile store() const override {
    throw UsageError("an ONNX classifier never changes, so there is nothing to save");
  }

 private:
  ClassifierNetwork network_;
};

ClassifierNetwork try_classifier(const NetworkDescription& given, onnx::Session& session) {
  if (!given.heads.empty() || given.fit) throw Error("'output' and 'fit' describe detectors only");
  const onnx::ImageShape shape = onnx::image_shape(session);
  kernels::InputFormat usual{.size = shape.choose_size(given.size, {224, 224}),
                             .deviation = {255, 255, 255}};
  if (usual.size.width != usual.size.height) throw Error("its input is not square");
  if (session.metadata("task") != "classify") {  // Ultralytics' take levels of 0 to 1.
    usual.mean = kImageNetMean;
    usual.deviation = kImageNetDeviation;
  }
  ClassifierNetwork network{given.file, given.input_format(shape, usual), shape.fixed_batch,
                            session.outputs().at(0).name};

  const int batch = shape.fixed_batch.value_or(1);
  std::vector<std::byte> images(batch * network.input.bytes());
  const onnx::Input input = onnx::image_input(session, network.input, batch, images.data());
  const onnx::Output scores = session.run({&input, 1}, {&network.output, 1}).front();
  const auto count = static_cast<int>(std::ssize(scores.values) / batch);
  if (count < 2 || scores.shape.size() < 2 || scores.shape.size() == 3 ||
      std::ranges::count(scores.shape, count) == 0) {
    throw Error(fmt::format("it is no classifier, as it gives {} and not a score for each class",
                            fmt::join(scores.shape, "x")));
  }
  network.classes = given.classes.empty() ? stated_class_names(session) : given.classes;
  if (network.classes.empty()) network.classes = numbered_classes(count);
  if (std::ssize(network.classes) == count) return network;
  throw Error(fmt::format("it has {} classes, and {} are named", count, network.classes.size()));
}

}  // namespace

std::shared_ptr<const Recogniser> load_onnx_recogniser(const NetworkDescription& description) {
  const onnx::TrialSession trial(description.file);
  try {
    const auto recogniser =
        std::make_shared<OnnxRecogniser>(try_classifier(description, *trial.session));
    std::vector<std::string> background;
    std::ranges::copy_if(recogniser->classes(), std::back_inserter(background), is_background_name);
    return with_background(recogniser, std::move(background));
  } catch (const Error& error) {
    throw Error(
        fmt::format("cannot recognise with {}: {}", description.file.string(), error.what()));
  }
}

}  // namespace pulvinar::models
