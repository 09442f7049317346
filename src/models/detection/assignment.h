#pragma once

#include <utility>
#include <vector>

#include "core/image_view.h"

namespace pulvinar::models {

/// The pairs of a row and a column, each in at most one, whose gains have the greatest sum. A pair
/// whose gain is not above 0 is left out.
std::vector<std::pair<int, int>> best_assignment(ImageView<const float> gains);

}  // namespace pulvinar::models
