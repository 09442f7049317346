#include "models/avc/family.h"

#include <array>
#include <utility>

#include "models/avc/fitness.h"
#include "models/avc/search.h"
#include "models/recognition/svm_recogniser.h"

namespace pulvinar::models::avc {
namespace {

constexpr int kMostTrainedSide = 1024;  // A search holds hundreds of pictures, in floats.

constexpr std::array kAvcParameters{
    Parameter::text("program", "FILE", "", "Use this program, and search for none"),
    Parameter::choice("search", "genetic|random", "genetic",
                      "How to find a program: genetic or random")
        .with_placeholder("HOW"),
    Parameter::integer("candidates", {1, 10'000'000}, "600", "How many programs to try"),
    Parameter::integer("population", {2, 1000}, "30", "How many programs to breed from"),
    Parameter::integer("search-images", {4, 100'000}, "400",
                       "How many training pictures judge a program"),
    Parameter::integer("size", {kLeastSide, kMostTrainedSide}, "64",
                       "Pictures are stretched to this many pixels a side"),
    Parameter::integer("cells", {kLeastCells, kernels::avc::kMostCells}, "16",
                       "The side of the pyramid's top level"),
};

struct AvcSettings {
  explicit AvcSettings(const ParameterValues& values)
      : search{values.choice("search") == 0, values.integer("candidates"),
               values.integer("population")},
        search_images(values.integer("search-images")) {
    geometry.side = values.integer("size");
    const NumberRange fitting{kLeastCells, static_cast<double>(most_cells(geometry.side))};
    geometry.cells =
        naming_errors("--cells", [&] { return parse_integer(values.text("cells"), fitting); });
    const std::string path = values.text("program");
    if (!path.empty()) given = make_model(read_program(path), geometry);
  }

  SearchSettings search;
  int search_images;
  Geometry geometry;
  std::shared_ptr<const FeatureModel> given;
};

/// Null if the search was stopped.
std::shared_ptr<const FeatureModel> find_model(const Examples& examples,
                                               const AvcSettings& settings,
                                               const Training& training) {
  if (settings.given) return settings.given;
  if (resumes_svm(training)) return open_model(*training.resumed, examples.shape);
  Fitness fitness(examples, settings.geometry, settings.search_images, training.seed,
                  training.queues);
  std::optional<Program> best = search(
      settings.search, [&](std::span<const Program> some) { return fitness.of(some); }, training);
  return best ? make_model(*std::move(best), settings.geometry) : nullptr;
}

InputShape avc_input(const ParameterValues& values, bool /*in_color*/, Size /*usual*/) {
  return AvcSettings(values).geometry.input();
}

std::shared_ptr<const Recogniser> train_avc(const Examples& examples, const ParameterValues& values,
                                            const Training& training) {
  auto model = find_model(examples, AvcSettings(values), training);
  if (!model) return nullptr;
  return train_svm_recogniser(std::move(model), examples, training, {.cost = kSvmCost});
}

std::shared_ptr<const Recogniser> open_avc(const TensorFile& file, std::vector<std::string> classes,
                                           InputShape input) {
  return open_svm_recogniser(open_model(file, input), file, std::move(classes));
}

}  // namespace
}  // namespace pulvinar::models::avc

namespace pulvinar::models {

const Family& avc_family() {
  static constexpr Family kAvc{
      .name = "avc",
      .summary = "An artificial visual cortex: a program of image operators",
      .parameters = avc::kAvcParameters,
      .input = avc::avc_input,
      .train = avc::train_avc,
      .open = avc::open_avc};
  return kAvc;
}

}  // namespace pulvinar::models
