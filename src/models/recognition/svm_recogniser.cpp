#include "models/recognition/svm_recogniser.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "models/recognition/batches.h"
#include "models/recognition/class_names.h"

namespace pulvinar::models {
namespace {

constexpr std::string_view kBatchesDone = "svm.batches_done";
constexpr std::string_view kFeaturesDone = "svm.features";

/// Extracts the features of some examples, a batch at a time.
class Extraction {
 public:
  Extraction(const FeatureModel& model, std::span<const Example> examples, Queues queues)
      : examples_(examples),
        batches_(batches_by_size(examples)),
        length_(model.length()),
        extractor_(model.load(queues)),
        uploader_(*queues.front()),
        values_(examples.size() * length_) {}

  [[nodiscard]] bool is_done() const { return next_ == batches_.size(); }
  [[nodiscard]] std::int64_t examples_done() const { return done_; }

  void advance() {
    const ExampleBatch& batch = batches_[next_];
    const auto fresh = std::span(values_).subspan(done_ * length_, batch.size() * length_);
    extractor_->extract(uploader_.upload(examples_, batch), fresh);
    make_finite(fresh);
    done_ += std::ssize(batch);
    ++next_;
  }

  void store(TensorFile& file) const {
    file.metadata[std::string(kBatchesDone)] = std::to_string(next_);
    if (next_ == 0) return;
    file.tensors[std::string(kFeaturesDone)] = {
        {done_, length_}, {values_.begin(), values_.begin() + done_ * length_}};
  }

  void resume(const TensorFile& file) {
    next_ = file.integer(kBatchesDone, 0, std::ssize(batches_));
    for (const ExampleBatch& batch : std::span(batches_).first(next_)) done_ += std::ssize(batch);
    if (done_ == 0) return;
    std::ranges::copy(file.tensor(kFeaturesDone, {done_, length_}).values, values_.begin());
  }

  [[nodiscard]] FeatureVectors vectors() const {
    FeatureVectors vectors{length_, std::vector<float>(values_.size()), {}};
    for (const Example& example : examples_) vectors.labels.push_back(example.label);
    const float* next = values_.data();
    for (const ExampleBatch& batch : batches_) {
      for (const std::size_t index : batch) {
        std::copy_n(next, length_, &vectors.values[index * length_]);
        next += length_;
      }
    }
    return vectors;
  }

 private:
  std::span<const Example> examples_;
  std::vector<ExampleBatch> batches_;
  int length_;
  std::unique_ptr<FeatureExtractor> extractor_;
  BatchUploader uploader_;
  std::size_t next_ = 0;
  std::int64_t done_ = 0;
  std::vector<float> values_;  ///< In the order of the batches.
};

class SvmClassifier final : public Classifier {
 public:
  SvmClassifier(std::unique_ptr<FeatureExtractor> extractor, const LinearSvm& svm)
      : extractor_(std::move(extractor)), svm_(svm) {}

  std::vector<Classification> classify(const ImageBatch& images) override {
    if (images.count() == 0) return {};
    features_.resize(static_cast<std::size_t>(images.count()) * svm_.length());
    extractor_->extract(images, features_);
    return svm_.classify(features_);
  }

 private:
  std::unique_ptr<FeatureExtractor> extractor_;
  const LinearSvm& svm_;
  std::vector<float> features_;
};

class SvmRecogniser final : public Recogniser {
 public:
  SvmRecogniser(std::shared_ptr<const FeatureModel> model, LinearSvm svm,
                std::vector<std::string> classes)
      : model_(std::move(model)), svm_(std::move(svm)), classes_(std::move(classes)) {}

  [[nodiscard]] std::string_view family() const override { return model_->family(); }
  [[nodiscard]] const std::vector<std::string>& classes() const override { return classes_; }
  [[nodiscard]] InputShape input() const override { return model_->input(); }

  [[nodiscard]] std::unique_ptr<Classifier> load(Queues queues) const override {
    return std::make_unique<SvmClassifier>(model_->load(queues), svm_);
  }

  [[nodiscard]] std::shared_ptr<const Recogniser> with_class(const std::string& name,
                                                             std::span<const Example> examples,
                                                             Queues queues) const override {
    if (!is_class_name(name)) {
      throw UsageError(fmt::format("'{}' cannot name a class; give one short line of UTF-8",
                                   printable(name.substr(0, 80))));
    }
    if (examples.empty()) throw UsageError(fmt::format("the class '{}' needs a picture", name));
    std::vector<std::string> classes = classes_;
    const auto label = static_cast<int>(std::ranges::find(classes, name) - classes.begin());
    if (label == std::ssize(classes)) classes.push_back(name);
    if (classes.size() > kMostClasses) {
      throw UsageError(fmt::format("a recogniser has room for {} classes", kMostClasses));
    }
    return std::make_shared<SvmRecogniser>(
        model_, svm_.with_class(label, extract_features(*model_, examples, queues).values),
        std::move(classes));
  }

  [[nodiscard]] TensorFile store() const override {
    TensorFile file = model_->store();
    svm_.store(file);
    return file;
  }

 private:
  std::shared_ptr<const FeatureModel> model_;
  LinearSvm svm_;
  std::vector<std::string> classes_;
};

}  // namespace

FeatureVectors extract_features(const FeatureModel& model, std::span<const Example> examples,
                                Queues queues) {
  Extraction extraction(model, examples, queues);
  while (!extraction.is_done()) extraction.advance();
  return extraction.vectors();
}

bool resumes_svm(const Training& training) {
  return training.resumed && training.resumed->metadata.contains(kBatchesDone);
}

std::shared_ptr<const Recogniser> train_svm_recogniser(std::shared_ptr<const FeatureModel> model,
                                                       const Examples& examples,
                                                       const Training& training,
                                                       const SvmSettings& settings) {
  Extraction extraction(*model, examples.each, training.queues);
  if (resumes_svm(training)) extraction.resume(*training.resumed);
  const auto goes_on = [&] {
    const bool stopped = training.stop.stop_requested();  // First, so that a checkpoint follows.
    training.checkpoint([&] {
      TensorFile state = model->store();
      extraction.store(state);
      return state;
    });
    return !stopped;
  };

  while (!extraction.is_done()) {
    training.progress("features", extraction.examples_done(), std::ssize(examples.each), "");
    if (!goes_on()) return nullptr;
    extraction.advance();
  }
  training.progress("features", extraction.examples_done(), std::ssize(examples.each), "");
  if (!goes_on()) return nullptr;

  std::optional<LinearSvm> svm =
      LinearSvm::train(extraction.vectors(), static_cast<int>(examples.classes.size()), settings,
                       [&](std::int64_t done, std::int64_t total) {
                         training.progress("SVM", done, total, "");
                         return !training.stop.stop_requested() || goes_on();
                       });
  if (!svm) return nullptr;
  return std::make_shared<SvmRecogniser>(std::move(model), std::move(*svm), examples.classes);
}

std::shared_ptr<const Recogniser> open_svm_recogniser(std::shared_ptr<const FeatureModel> model,
                                                      const TensorFile& file,
                                                      std::vector<std::string> classes) {
  LinearSvm svm = LinearSvm::open(file, static_cast<int>(classes.size()), model->length());
  return std::make_shared<SvmRecogniser>(std::move(model), std::move(svm), std::move(classes));
}

}  // namespace pulvinar::models
