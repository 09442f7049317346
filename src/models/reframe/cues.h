#pragma once

#include <vector>

#include "models/reframe/content.h"
#include "models/regions/grid.h"

namespace pulvinar::models {

/// What reframing needs of one frame, in a kilobyte. The cells cover the whole picture evenly.
struct Cues {
  std::vector<float> columns;  ///< Each one's share of the attention. All are 0 if there is none.
  std::vector<float> rows;
  std::vector<float> peak_rows;  ///< Where each column is strongest, in shares of the height.
  Content content = Content::footage;
  float speed = 0;  ///< Of what holds the attention, in analysis pixels a frame.
};

/// `map` is not negative, and may be in any units. `speed` is the dynamic pathway's map on the same
/// grid, or null. It favours what moves: of two faces, that is mostly the one that speaks.
Cues attention_cues(const Grid& map, const Grid* speed = nullptr);

/// How far each share exceeds its neighbourhood's mean by more than `ripple` mean shares: high for
/// a lone subject, 0 where all is even.
std::vector<float> prominences(const std::vector<float>& shares, float ripple);

}  // namespace pulvinar::models
