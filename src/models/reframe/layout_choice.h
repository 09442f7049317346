#pragma once

#include <array>
#include <optional>
#include <span>

#include "models/reframe/cues.h"
#include "models/reframe/path.h"

/// Decides from the frames to come in a shot, of which there is at least one.
namespace pulvinar::models {

using ComingCues = std::span<const Cues* const>;

/// Whether to show the whole picture, given the next few seconds. It tends to stay as it is, since
/// a slide that holds a photograph looks like footage.
bool needs_whole_picture(ComingCues coming, bool is_whole_now);

struct SplitScreen {
  std::array<Pane, 2> panes;  ///< From left to right.

  /// The two keep their places, share most of the attention, and do not fit in one crop.
  bool is_needed = false;
};

/// For the two main subjects, if there are two.
std::optional<SplitScreen> find_split_screen(ComingCues coming, const CropGeometry& geometry);

}  // namespace pulvinar::models
