#pragma once

#include <optional>
#include <vector>

#include "models/events/shapes.h"

namespace pulvinar::models {

enum class DetectOn { attention, frame };

struct DetectionSettings {
  DetectOn on = DetectOn::attention;
  std::optional<double> budget{};  ///< Looks a second. None for every frame, or for the usual.
  float confidence = 0.5F;
  std::vector<bool> classes{};  ///< Whether each is wanted.
  std::vector<Shape> masks{};

  /// Below this, a detection does not even keep a track going.
  [[nodiscard]] float least_confidence() const { return confidence / 4; }

  [[nodiscard]] bool sees_every_frame() const { return on == DetectOn::frame && !budget; }
};

}  // namespace pulvinar::models
