#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "learn/loading.h"
#include "learn/split.h"
#include "models/recognition/family.h"

namespace pulvinar::learn {

struct DataRequest {
  std::filesystem::path path;
  std::vector<std::string> classes{};  ///< Empty for all.
  SplitRule split{};
};

struct TrainingSet {
  Dataset dataset;
  std::vector<int> held_out;  ///< Places in it. They are read only when they are scored.
  models::Examples examples;  ///< At least two classes, each with an example.
  int unreadable = 0;
};

/// Lists and splits the data, and reads the part to train on in the shape that `family` wants.
/// Another picture takes the place of one that cannot be read. All that is left out is logged. None
/// if it was stopped.
std::optional<TrainingSet> read_training_set(const DataRequest& request,
                                             const models::Family& family,
                                             const ParameterValues& values, std::uint64_t seed,
                                             const ProgressAndStop& control);

}  // namespace pulvinar::learn
