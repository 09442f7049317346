#include "eval/gaze.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "eval/grid.h"

namespace pulvinar::eval {
namespace {

constexpr double kSamplesPerSecond = 5;

double end_ms(const Fixation& fixation) {
  return fixation.start_ms + fixation.duration_ms;
}

bool is_inside(const Fixation& fixation, Size picture) {
  return fixation.x >= 0 && fixation.x < picture.width && fixation.y >= 0 &&
         fixation.y < picture.height;
}

}  // namespace

int sample_step(double rate) {
  return std::max(1, static_cast<int>(std::nearbyint(rate / kSamplesPerSecond)));
}

Gaze::Gaze(const Clip& clip, std::span<const Fixation> fixations)
    : picture_(clip.size),
      rate_(clip.rate),
      step_(sample_step(clip.rate)),
      samples_(ceil_div(clip.frames, step_)),
      fixations_(static_cast<int>(fixations.size())) {
  for (const Fixation& fixation : fixations) {
    if (!is_inside(fixation, picture_)) {
      ++outside_;
    } else if (samples_during(fixation) > 0) {
      usable_.push_back(fixation);
    }
  }
  if (fixations.empty()) throw Error("it has no fixation; take it out of the data set");
  if (usable_.empty()) {
    throw Error(fmt::format(
        "no usable fixation: {} outside the picture, and {} at no scored frame; give pixels from "
        "the top left, and milliseconds from the clip's start",
        outside_, fixations_ - outside_));
  }
  if (std::ranges::all_of(usable_, [](const Fixation& f) { return f.x <= 1 && f.y <= 1; })) {
    throw Error("every fixation is in the top left pixel; give x and y in pixels, not from 0 to 1");
  }
  std::ranges::stable_sort(usable_, {}, &Fixation::start_ms);
}

std::span<const Fixation> Gaze::at(std::int64_t frame) {
  if (frame % step_ != 0 || frame / step_ >= samples_) return {};
  const double now = time_ms(static_cast<int>(frame / step_));
  while (begun_ < usable_.size() && usable_[begun_].start_ms <= now) {
    current_.push_back(usable_[begun_++]);
  }
  std::erase_if(current_, [&](const Fixation& fixation) { return end_ms(fixation) <= now; });
  return current_;
}

void Gaze::tally(std::span<double> grid, double weight) const {
  for (const Fixation& fixation : usable_) {
    grid[cell_of(fixation, picture_)] += weight * samples_during(fixation);
  }
}

double Gaze::time_ms(int sample) const {
  return 1000 * (sample * step_ + 0.5) / rate_;
}

// A search, since inverting time_ms would round differently where a fixation begins on a sample.
int Gaze::first_sample_from(double ms) const {
  int low = 0;
  int high = samples_;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (time_ms(middle) < ms) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

int Gaze::samples_during(const Fixation& fixation) const {
  return first_sample_from(end_ms(fixation)) - first_sample_from(fixation.start_ms);
}

}  // namespace pulvinar::eval
