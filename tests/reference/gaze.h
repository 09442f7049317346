#pragma once

#include <array>

#include "core/picture.h"
#include "kernels/gaze/gaze_fuser.h"
#include "kernels/gaze/network.h"
#include "reference/grid.h"

namespace pulvinar::reference {

/// The colour sampler's twin, for a picture on the host.
std::array<Grid, 2> sample_color(const Picture& picture, Size grid);

/// The appearance network's twin.
/// Of the last of `frames`.
Grid appearance(const kernels::GazeNetwork& network, std::span<const Grid> frames,
                const std::array<Grid, 2>& color);

/// The gaze fuser's twin. `appearances` are those of the shot so far, the latest last.
Grid gaze_density(const kernels::GazeWeights& weights, const Grid& still, const Grid& moving,
                  std::span<const Grid> appearances, int steady_frames);

}  // namespace pulvinar::reference
