#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "eval/dataset.h"

namespace pulvinar::eval {

/// So many frames lie from one sample to the next.
int sample_step(double rate);

/// Where a clip's viewers look at its samples: about five of its frames a second, from the first.
class Gaze {
 public:
  /// Throws Error if no fixation is inside the picture at any sample.
  Gaze(const Clip& clip, std::span<const Fixation> fixations);

  [[nodiscard]] Size picture() const { return picture_; }
  [[nodiscard]] int samples() const { return samples_; }
  [[nodiscard]] int step() const { return step_; }
  [[nodiscard]] int fixations() const { return fixations_; }
  [[nodiscard]] int outside() const { return outside_; }  ///< Fixations off the picture.

  /// The fixations that span the middle of `frame`, or none if it is not a sample. Frames must come
  /// in order, and each call invalidates the previous result.
  std::span<const Fixation> at(std::int64_t frame);

  /// Adds `weight` to a fixation's cell of the scoring grid, for each sample at which it counts.
  void tally(std::span<double> grid, double weight) const;

 private:
  [[nodiscard]] double time_ms(int sample) const;
  [[nodiscard]] int first_sample_from(double ms) const;
  [[nodiscard]] int samples_during(const Fixation& fixation) const;

  Size picture_;
  double rate_;
  int step_;
  int samples_;
  int fixations_;
  int outside_ = 0;

  std::vector<Fixation> usable_;  ///< In the order of their starts.
  std::size_t begun_ = 0;
  std::vector<Fixation> current_;
};

}  // namespace pulvinar::eval
