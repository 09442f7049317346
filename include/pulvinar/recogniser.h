#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pulvinar/export.h"
#include "pulvinar/frame.h"
#include "pulvinar/result.h"

namespace pulvinar {

/// What a recogniser takes a part of a frame for.
struct Label {
  std::string name;      ///< In UTF-8. Empty if it is like nothing that the recogniser knows.
  float confidence = 0;  ///< From 0 to 1.
};

/// The model of the option "recognize", as one Processor or Pipeline uses it. Copies stand for the
/// same model, any thread may use them while frames go by, and they may outlive what gave them.
class PULVINAR_EXPORT Recogniser {
 public:
  /// The names that it knows now.
  [[nodiscard]] std::vector<std::string> classes() const;

  /// Adds the class `name`, or adds to it. Each frame shows one such thing, and little else. The
  /// next frames to be labelled get the new name; the model's file stays as it is. Throws
  /// UsageError, and changes nothing, for a bad name or frame, or a model that cannot learn so.
  void learn(std::string_view name, const std::vector<Frame>& frames);

  /// The same from regions of its stream's results. Each stands for the latest six crops that were
  /// classified of it, so one is enough if it has been followed for two seconds or so.
  void learn(std::string_view name, const std::vector<Region>& regions);

  /// Writes the model with all that it has learned. The file appears whole, or not at all.
  void save(const std::string& file, bool overwrite = false) const;

  // Moving copies, so that no Recogniser is ever empty.
  Recogniser(const Recogniser&) = default;
  Recogniser& operator=(const Recogniser&) = default;

 private:
  friend api::Access;
  struct State;
  explicit Recogniser(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

}  // namespace pulvinar
