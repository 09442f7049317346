#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/parameter.h"
#include "models/recognition/recogniser.h"

namespace pulvinar::models {

/// The devices, seed and callbacks of a training run.
struct Training {
  Queues queues;
  std::uint64_t seed = 1;

  /// Once it is requested, `train` makes a checkpoint and returns null.
  std::stop_token stop{};

  /// Cheap enough to call for every picture. `note` is a few words, such as the error so far.
  std::function<void(std::string_view phase, std::int64_t done, std::int64_t total,
                     std::string_view note)>
      progress = [](std::string_view, std::int64_t, std::int64_t, std::string_view) {};

  /// Marks a point from which training can resume. `state` is called only if a checkpoint is due,
  /// which it always is once `stop` has been requested.
  std::function<void(const std::function<TensorFile()>& state)> checkpoint =
      [](const std::function<TensorFile()>&) {};

  /// The last state of a run with the same examples, parameters and seed. Going on from it gives
  /// the model that the run would have given.
  std::optional<TensorFile> resumed{};
};

/// A kind of recogniser, such as HMAX.
struct Family {
  std::string_view name;
  std::string_view summary;
  std::span<const Parameter> parameters;

  /// Checks that the parameters agree. `in_color` and `usual` describe the data: whether any
  /// picture has colour, and the size of most of them.
  InputShape (*input)(const ParameterValues&, bool in_color, Size usual);

  /// There are at least two classes, and each has an example.
  std::shared_ptr<const Recogniser> (*train)(const Examples&, const ParameterValues&,
                                             const Training&);

  /// The reverse of Recogniser::store. Throws Error with the cause alone, whatever `file` holds.
  std::shared_ptr<const Recogniser> (*open)(const TensorFile& file,
                                            std::vector<std::string> classes, InputShape input);
};

/// The family's defaults, except for what is `given`.
inline ParameterValues parameters_for(const Family& family, const ParameterText& given = {}) {
  return {family.name, family.parameters, given};
}

}  // namespace pulvinar::models
