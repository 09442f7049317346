#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "learn/loading.h"
#include "models/recognition/recogniser.h"

namespace pulvinar::learn {

/// The classification of one item.
struct Finding {
  int item = 0;           ///< Its index in the Dataset.
  std::string problem{};  ///< If it could not be read; the rest then means nothing.

  /// Its true class among the recogniser's, or -1 if it has none or the recogniser lacks it.
  int truth = -1;
  int label = 0;
  float confidence = 0;
  bool known = true;
  float lead = 0;  ///< The first class's score less the second's.
};

/// Classifies the items at `places`, reading only some of them at a time. Each that cannot be read
/// is logged. None if it was stopped.
std::optional<std::vector<Finding>> label_items(const models::Recogniser& recogniser,
                                                const Dataset& dataset, std::span<const int> places,
                                                models::Queues queues,
                                                const ProgressAndStop& control);

}  // namespace pulvinar::learn
