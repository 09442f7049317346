#include "models/hmax/family.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "core/error.h"
#include "models/hmax/extractor.h"
#include "models/hmax/patch_sampling.h"
#include "models/recognition/model_file.h"
#include "models/recognition/svm_recogniser.h"

namespace pulvinar::models {
namespace hmax {
namespace {

constexpr std::string_view kName = "hmax";
constexpr int kLeastSide = 64;
constexpr int kMostSide = 512;

constexpr std::array kParameters{
    Parameter::integer("patches", {1, Dictionary::kMostPatches}, "4075",
                       "Patches in the dictionary; the time grows with them"),
    Parameter::flag("full", "Mutch and Lowe's full model, which also learns where things are"),
    Parameter::flag("plain", "No whitening before the SVM: as in the paper, and less accurate"),
    Parameter::integer("side", {kLeastSide, kMostSide}, "140",
                       "Pixels to which the shorter side of a picture is scaled"),
    Parameter::text("dictionary", "MODEL", "",
                    "Use this HMAX model's patches, and so its --patches and --full"),
};

class Model final : public FeatureModel {
 public:
  Model(Dictionary dictionary, InputShape input)
      : dictionary_(std::move(dictionary)), input_(input) {}

  [[nodiscard]] std::string_view family() const override { return kName; }
  [[nodiscard]] InputShape input() const override { return input_; }
  [[nodiscard]] int length() const override { return static_cast<int>(dictionary_.patches.size()); }
  [[nodiscard]] TensorFile store() const override { return store_dictionary(dictionary_); }

  [[nodiscard]] std::unique_ptr<FeatureExtractor> load(Queues queues) const override {
    return make_extractor(dictionary_, queues);
  }

 private:
  Dictionary dictionary_;
  InputShape input_;
};

struct Settings {
  explicit Settings(const ParameterValues& values)
      : variant(values.flag("full") ? Variant::full : Variant::base),
        whitened(!values.flag("plain")),
        patches(values.integer("patches")),
        side(values.integer("side")),
        dictionary_file(values.text("dictionary")) {}

  Variant variant;
  bool whitened;
  int patches;
  int side;
  std::string dictionary_file;  ///< The model whose dictionary is used, if any.
};

Dictionary load_dictionary(const Settings& settings) {
  const auto source = read_recogniser(settings.dictionary_file);
  if (source->family() != kName) {
    throw UsageError(fmt::format("--dictionary: '{}' is a model of {}; give one of hmax",
                                 settings.dictionary_file, source->family()));
  }
  Dictionary dictionary = open_dictionary(source->store());
  if (settings.variant == Variant::full && dictionary.variant != Variant::full) {
    throw UsageError(
        fmt::format("--dictionary: '{}' is a base model; give a full one, or leave out --full",
                    settings.dictionary_file));
  }
  return dictionary;
}

InputShape input_for(const ParameterValues& values, bool /*in_color*/, Size /*usual*/) {
  const Settings settings(values);
  // Refuses a bad dictionary before the data set is loaded.
  if (!settings.dictionary_file.empty()) load_dictionary(settings);
  return {InputShape::Fit::shorter_side, settings.side, 1};
}

std::optional<Dictionary> dictionary_for(const Examples& examples, const Settings& settings,
                                         const Training& training) {
  if (resumes_svm(training)) return open_dictionary(*training.resumed);
  if (!settings.dictionary_file.empty()) return load_dictionary(settings);
  return sample_dictionary(settings.variant, settings.patches, examples.each, training);
}

std::shared_ptr<const Recogniser> train_model(const Examples& examples,
                                              const ParameterValues& values,
                                              const Training& training) {
  const Settings settings(values);
  std::optional<Dictionary> dictionary = dictionary_for(examples, settings, training);
  if (!dictionary) {
    training.checkpoint([] { return TensorFile{}; });  // The seed gives the same draw again.
    return nullptr;
  }
  return train_svm_recogniser(std::make_shared<Model>(std::move(*dictionary), examples.shape),
                              examples, training, {.whitened = settings.whitened});
}

std::shared_ptr<const Recogniser> open_model(const TensorFile& file,
                                             std::vector<std::string> classes, InputShape input) {
  if (input.fit != InputShape::Fit::shorter_side || input.channels != 1 ||
      input.side < kLeastSide || input.side > kMostSide) {
    throw Error("the shape of its input is not one of HMAX's");
  }
  return open_svm_recogniser(std::make_shared<Model>(open_dictionary(file), input), file,
                             std::move(classes));
}

}  // namespace
}  // namespace hmax

const Family& hmax_family() {
  static constexpr Family kFamily{
      .name = hmax::kName,
      .summary = "Compares edges with a dictionary of patches; learns from a few pictures a class",
      .parameters = hmax::kParameters,
      .input = hmax::input_for,
      .train = hmax::train_model,
      .open = hmax::open_model};
  return kFamily;
}

}  // namespace pulvinar::models
