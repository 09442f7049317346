#pragma once

#include <span>
#include <vector>

#include "core/image_view.h"
#include "eval/dataset.h"

/// Everything is compared on one grid that is stretched over the picture, so that scores depend on
/// neither a clip's size nor the model's. Its cells are stored row by row.
namespace pulvinar::eval {

inline constexpr Size kScoringGrid{128, 72};

/// Each cell is the mean of the area that it covers. Equal values stay exactly equal.
std::vector<double> to_grid(ImageView<const float> map);

/// The centre-bias baseline, which does not depend on the picture.
const std::vector<double>& centre_blob();

/// The fixation must be inside the picture.
int cell_of(const Fixation& fixation, Size picture);

/// A Gaussian of about one degree around each fixation, with a sum of 1 in all.
std::vector<double> recorded_density(std::span<const Fixation> fixations, Size picture);

}  // namespace pulvinar::eval
