#include "eval/clip_scorer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "eval/grid.h"

namespace pulvinar::eval {

ClipScorer::ClipScorer(Gaze gaze, Cells all_gaze) : gaze_(std::move(gaze)), all_gaze_(all_gaze) {}

void ClipScorer::add(ImageView<const float> map) {
  add(frames_++, map);
}

void ClipScorer::add(std::int64_t frame, ImageView<const float> map) {
  if (frame == 0) shuffled_ = gaze_of_other_clips();
  const std::span<const Fixation> fixations = gaze_.at(frame);
  if (fixations.empty()) return;

  const std::vector<double> grid = to_grid(map);
  if (!std::ranges::all_of(grid, [](double cell) { return std::isfinite(cell); })) {
    throw Error(fmt::format("the map of frame {} is not finite; check the model", frame));
  }
  std::vector<int> fixated;
  for (const Fixation& fixation : fixations) fixated.push_back(cell_of(fixation, gaze_.picture()));
  const std::vector<double> recorded = recorded_density(fixations, gaze_.picture());
  model_.add(score(grid, fixated, recorded, shuffled_));
  centre_.add(score(centre_blob(), fixated, recorded, shuffled_));
  ++scored_frames_;
  if (is_constant(grid)) ++constant_maps_;
  if (frame / gaze_.step() + 1 == gaze_.samples()) shuffled_ = std::vector<double>();
}

std::vector<double> ClipScorer::gaze_of_other_clips() const {
  std::vector<double> others(all_gaze_.begin(), all_gaze_.end());
  gaze_.tally(others, -1);
  if (std::ranges::max(others) == 0) others.clear();
  return others;
}

}  // namespace pulvinar::eval
