#pragma once

#include <cstdint>
#include <vector>

#include "core/image_view.h"
#include "eval/gaze.h"
#include "eval/metrics.h"

namespace pulvinar::eval {

struct Comparison {
  Scores model;
  Scores centre;  ///< Of the centre blob, on the same frames.
};

/// Scores one clip's maps as they come, and keeps none of them.
class ClipScorer {
 public:
  /// `all_gaze` is the tally of every clip, this one too. It must be complete by the first map, and
  /// outlive the scorer.
  ClipScorer(Gaze gaze, Cells all_gaze);

  /// Takes each frame's map, in order. Throws Error if one that is scored is not finite.
  void add(ImageView<const float> map);

  /// The same for one frame. Those that are no samples may be left out.
  void add(std::int64_t frame, ImageView<const float> map);

  [[nodiscard]] const Gaze& gaze() const { return gaze_; }
  [[nodiscard]] int scored_frames() const { return scored_frames_; }
  [[nodiscard]] int constant_maps() const { return constant_maps_; }
  [[nodiscard]] Comparison scores() const { return {model_.mean(), centre_.mean()}; }

 private:
  [[nodiscard]] std::vector<double> gaze_of_other_clips() const;

  Gaze gaze_;
  Cells all_gaze_;
  std::vector<double> shuffled_;  ///< Freed at the end, since a set may have many thousand stills.
  std::int64_t frames_ = 0;
  int scored_frames_ = 0;
  int constant_maps_ = 0;
  MeanScores model_;
  MeanScores centre_;
};

}  // namespace pulvinar::eval
