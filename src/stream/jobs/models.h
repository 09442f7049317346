#pragma once

#include <memory>

#include "options/settings.h"
#include "stream/stages/stages.h"

namespace pulvinar::stream {

/// The models that some settings name.
struct Models {
  GazeModelPtr gaze;
  std::shared_ptr<const models::Recogniser> recogniser;  ///< Null if they name none.
  std::shared_ptr<const models::Detector> detector{};    ///< Likewise.

  /// A copy of the recogniser that can learn, or null.
  [[nodiscard]] std::shared_ptr<models::UpdatableRecogniser> updatable_recogniser() const;

  friend bool operator==(const Models&, const Models&) = default;
};

/// A file of Pulvinar's own or, by its extension, an ONNX classifier or the description of one.
std::shared_ptr<const models::Recogniser> open_recogniser(const std::string& file);

/// Reads each file, unless it is in use already and has not changed. Streams can share batches only
/// if they have the very same model. Any thread may call it.
Models load_models(const options::Settings& settings);

}  // namespace pulvinar::stream
