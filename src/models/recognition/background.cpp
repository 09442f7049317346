#include "models/recognition/background.h"

#include <algorithm>
#include <utility>

#include "models/recognition/class_names.h"

namespace pulvinar::models {
namespace {

bool is_among(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

class BackgroundClassifier final : public Classifier {
 public:
  BackgroundClassifier(std::unique_ptr<Classifier> inner, std::vector<bool> is_background)
      : inner_(std::move(inner)), is_background_(std::move(is_background)) {}

  std::vector<Classification> classify(const ImageBatch& images) override {
    std::vector<Classification> classifications = inner_->classify(images);
    for (Classification& classification : classifications) {
      if (is_background_[classification.label]) classification.known = false;
    }
    return classifications;
  }

 private:
  std::unique_ptr<Classifier> inner_;
  std::vector<bool> is_background_;
};

class BackgroundRecogniser final : public Recogniser {
 public:
  BackgroundRecogniser(std::shared_ptr<const Recogniser> inner, std::vector<std::string> names)
      : inner_(std::move(inner)), names_(std::move(names)) {}

  [[nodiscard]] std::string_view family() const override { return inner_->family(); }
  [[nodiscard]] const std::vector<std::string>& classes() const override {
    return inner_->classes();
  }
  [[nodiscard]] InputShape input() const override { return inner_->input(); }
  [[nodiscard]] TensorFile store() const override { return inner_->store(); }
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  [[nodiscard]] std::unique_ptr<Classifier> load(Queues queues) const override {
    std::vector<bool> is_background;
    for (const std::string& name : classes()) is_background.push_back(is_among(names_, name));
    return std::make_unique<BackgroundClassifier>(inner_->load(queues), std::move(is_background));
  }

  [[nodiscard]] std::shared_ptr<const Recogniser> with_class(const std::string& name,
                                                             std::span<const Example> examples,
                                                             Queues queues) const override {
    std::vector<std::string> names = names_;
    if (!is_among(classes(), name) && is_background_name(name)) names.push_back(name);
    return with_background(inner_->with_class(name, examples, queues), std::move(names));
  }

 private:
  std::shared_ptr<const Recogniser> inner_;
  std::vector<std::string> names_;
};

}  // namespace

std::shared_ptr<const Recogniser> with_background(std::shared_ptr<const Recogniser> recogniser,
                                                  std::vector<std::string> names) {
  return std::make_shared<BackgroundRecogniser>(std::move(recogniser), std::move(names));
}

std::vector<std::string> background_of(const Recogniser& recogniser) {
  const auto* marked = dynamic_cast<const BackgroundRecogniser*>(&recogniser);
  return marked ? marked->names() : std::vector<std::string>();
}

}  // namespace pulvinar::models
