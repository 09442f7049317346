#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/geometry.h"

namespace pulvinar::models {

struct Example;

/// A connected salient area, or an object that a detector has found.
struct Region {
  std::int64_t id = 0;  ///< Follows the area through a shot. Counts from 1, and is never reused.
  Rect box;             ///< In pixels of the picture; inside it, and never empty.
  float score = 0;      ///< Its greatest heat, or the detector's confidence, 0 to 1.

  std::string label{};   ///< The recogniser's class; empty if it has none.
  float confidence = 0;  ///< In the label, 0 to 1.

  /// Its latest few classified crops, from which a new class can be learned.
  std::vector<std::shared_ptr<const Example>> views{};

  Point velocity{};  ///< Pixels a second.

  std::string detected_as{};  ///< The detector's class, if it is an object.

  /// The most specific that is known of it.
  [[nodiscard]] const std::string& name() const { return label.empty() ? detected_as : label; }

  friend bool operator==(const Region&, const Region&) = default;
};

}  // namespace pulvinar::models
