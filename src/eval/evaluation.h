#pragma once

#include <filesystem>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "eval/clip_scorer.h"
#include "options/settings.h"
#include "stream/engine/monitor.h"

namespace pulvinar::eval {

enum class ClipStatus { scored, failed, interrupted };

struct ClipResult {
  std::string name;
  ClipStatus status = ClipStatus::interrupted;
  std::string error{};                  ///< One line, without the name, if it failed.
  std::vector<std::string> warnings{};  ///< Reasons to doubt its scores.

  // Only of a clip that was scored.
  int scored_frames = 0;
  int constant_maps = 0;
  int fixations = 0;
  int fixations_outside = 0;
  int blinks = 0;
  Comparison scores{};
};

struct Evaluation {
  std::vector<ClipResult> clips;  ///< In the data set's order.
  bool has_stills = false;
  int scored_clips = 0;
  Comparison overall;               ///< The mean over the scored clips, which weigh equally.
  std::shared_ptr<void> resources;  ///< As in stream::Report.
};

/// Scores the maps that a run with `settings` makes of the clips in `folder`, or those in the
/// folder `predictions` if that is not empty. A clip's failure does not stop the others. Failures
/// and warnings are logged as soon as they are known. Throws Error if the clips cannot be listed,
/// or the run cannot start.
Evaluation evaluate(const std::filesystem::path& folder, const std::filesystem::path& predictions,
                    const options::Settings& settings, stream::Monitor& monitor,
                    const std::stop_token& stop);

}  // namespace pulvinar::eval
