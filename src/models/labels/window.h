#pragma once

#include "models/regions/region.h"

namespace pulvinar::models {

/// The crop to classify for a region: a window around it that is square as displayed. So nothing is
/// stretched, and all crops can be scaled to one size and batched.
Rect window_around(const Region& region, Size picture, Ratio pixel_aspect);

/// The same for a detector's box, which holds all of its thing.
Rect window_around(Rect box, Size picture, Ratio pixel_aspect);

}  // namespace pulvinar::models
