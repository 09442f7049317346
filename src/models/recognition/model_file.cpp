#include "models/recognition/model_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "core/error.h"
#include "core/json.h"
#include "core/text.h"
#include "models/files/tensor_files.h"
#include "models/recognition/background.h"
#include "models/recognition/class_names.h"

namespace pulvinar::models {
namespace {

constexpr std::string_view kRecogniserFormat = "pulvinar-recogniser";
constexpr int kRecogniserVersion = 1;
constexpr int kLongestInputSide = 4096;

/// In the order of InputShape::Fit.
constexpr std::array<std::string_view, 3> kFitNames{"square", "shorter_side", "longer_side"};

/// A file of a later format version. It is not damaged, so the message gives different advice.
class NewerFile : public Error {
 public:
  using Error::Error;
};

void check_format(const TensorFile& file) {
  const std::string format = file.metadata.contains("format") ? file.text("format") : "";
  if (format == "pulvinar-gaze") throw Error("it is a gaze model, which belongs to --model");
  if (format == "pulvinar-checkpoint") throw Error("it is a checkpoint of unfinished training");
  if (format != kRecogniserFormat) throw Error("it holds no recogniser of Pulvinar's");
  if (const auto version = file.integer("version", 1, 1'000'000); version > kRecogniserVersion) {
    throw NewerFile(fmt::format("its format is version {}, and this Pulvinar reads up to {}",
                                version, kRecogniserVersion));
  }
}

std::vector<std::string> names_in(const TensorFile& file, std::string_view key) {
  const auto list = nlohmann::json::parse(file.text(key), nullptr, false);
  const auto is_name = [](const nlohmann::json& entry) {
    return entry.is_string() && is_class_name(entry.get_ref<const std::string&>());
  };
  if (!list.is_array() || list.size() > kMostClasses ||
      !std::all_of(list.begin(), list.end(), is_name)) {
    throw Error(fmt::format("its '{}' is no list of class names", key));
  }
  return list.get<std::vector<std::string>>();
}

InputShape input_of(const TensorFile& file) {
  const auto* const fit = std::ranges::find(kFitNames, file.text("input_fit"));
  const auto channels = static_cast<int>(file.integer("input_channels", 1, 3));
  if (fit == kFitNames.end() || channels == 2) throw Error("the shape of its input is damaged");
  return {static_cast<InputShape::Fit>(fit - kFitNames.begin()),
          static_cast<int>(file.integer("input_side", 1, kLongestInputSide)), channels};
}

}  // namespace

TensorFile pack_recogniser(const Recogniser& recogniser) {
  TensorFile file = recogniser.store();
  const InputShape input = recogniser.input();
  file.metadata["format"] = kRecogniserFormat;
  file.metadata["version"] = std::to_string(kRecogniserVersion);
  file.metadata["family"] = recogniser.family();
  JsonWriter(file.metadata["classes"].erase()).value(recogniser.classes());
  JsonWriter(file.metadata["background"].erase()).value(background_of(recogniser));
  file.metadata["input_fit"] = kFitNames[static_cast<int>(input.fit)];
  file.metadata["input_side"] = std::to_string(input.side);
  file.metadata["input_channels"] = std::to_string(input.channels);
  return file;
}

std::shared_ptr<const Recogniser> unpack_recogniser(const TensorFile& file,
                                                    std::span<const Family* const> known) {
  check_format(file);
  const auto family = std::ranges::find(known, file.text("family"), &Family::name);
  if (family == known.end()) {
    throw NewerFile(fmt::format("its family '{}' is unknown to this Pulvinar",
                                printable(file.text("family").substr(0, 40))));
  }
  std::vector<std::string> classes = names_in(file, "classes");
  const std::set<std::string> distinct(classes.begin(), classes.end());
  if (distinct.size() != classes.size()) throw Error("two of its classes have one name");
  if (classes.size() < 2) throw Error("it has fewer than two classes");
  std::vector<std::string> background = names_in(file, "background");
  return with_background((*family)->open(file, std::move(classes), input_of(file)),
                         std::move(background));
}

std::shared_ptr<const Recogniser> read_recogniser(const std::filesystem::path& path) {
  const auto refusal = [&](std::string_view cause, std::string_view remedy) {
    return fmt::format("cannot use the recogniser '{}': {}; {}", path.string(), cause, remedy);
  };
  constexpr std::string_view kRemedy = "give a file that 'pulvinar train' wrote";
  if (std::error_code problem; !std::filesystem::exists(path, problem) && !problem) {
    throw UsageError(refusal("there is no such file", kRemedy));
  }
  try {
    return unpack_recogniser(read_tensor_file(path));
  } catch (const NewerFile& error) {
    throw Error(refusal(error.what(), "use a newer Pulvinar, or train it again"));
  } catch (const Error& error) {
    throw Error(refusal(error.what(), kRemedy));
  }
}

void write_recogniser(const Recogniser& recogniser, const std::filesystem::path& path,
                      bool overwrite) {
  AtomicFile output(path, overwrite);
  write_tensor_file(pack_recogniser(recogniser), output);
}

}  // namespace pulvinar::models
