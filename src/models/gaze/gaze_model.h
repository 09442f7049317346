#pragma once

#include <string>
#include <string_view>

#include "kernels/gaze/gaze_fuser.h"
#include "kernels/gaze/network.h"

namespace pulvinar::models {

/// The learned part of a gaze model. docs/formats.md describes its file.
struct GazeModel {
  kernels::GazeNetwork network;
  kernels::GazeWeights fusion{};
  int steady_frames = 0;  ///< Over which appearance is averaged.

  /// For fixed cameras, whose subjects are not centred.
  void drop_centre_prior() { fusion.pull_across = fusion.pull_down = fusion.centre_share = 0; }
};

/// Throws Error with the cause alone.
GazeModel parse_gaze_model(std::string_view bytes);

/// Throws Error, with the file's name and the remedy.
GazeModel read_gaze_model(const std::string& path);

/// The one that is compiled into the program.
GazeModel builtin_gaze_model();

}  // namespace pulvinar::models
