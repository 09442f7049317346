#include <array>
#include <vector>

#include "fuzzer.h"
#include "models/recognition/class_names.h"
#include "models/recognition/model_file.h"
#include "models/svm/linear_svm.h"

namespace pulvinar::models {
namespace {

// NOLINTBEGIN(performance-unnecessary-value-param): as Family::open is declared.
std::shared_ptr<const Recogniser> open_and_use(const TensorFile& file,
                                               std::vector<std::string> classes, InputShape input) {
  for (const std::string& name : classes) fuzz::require(is_class_name(name), "a name is plain");
  const LinearSvm svm = LinearSvm::open(file, static_cast<int>(classes.size()), input.side);
  const Classification classification = svm.classify(std::vector<float>(input.side, 1)).at(0);
  fuzz::require(classification.label >= 0 && classification.label < svm.classes(),
                "the label is a class");
  fuzz::require(classification.confidence >= 0 && classification.confidence <= 1,
                "confidence is from 0 to 1");
  return nullptr;
}

// NOLINTEND(performance-unnecessary-value-param)

}  // namespace

/// In place of the real ones, which would bring all their kernels: an SVM alone.
std::span<const Family* const> families() {
  static const Family family{"svm", "", {}, nullptr, nullptr, open_and_use};
  static const std::array all{&family};
  return all;
}

}  // namespace pulvinar::models

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using pulvinar::fuzz::as_text;
  namespace models = pulvinar::models;
  pulvinar::fuzz::accepts(
      [&] { models::unpack_recogniser(models::parse_safetensors(as_text(data, size))); });
  return 0;
}
