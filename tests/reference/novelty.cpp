#include "reference/novelty.h"

#include <cmath>
#include <utility>

namespace pulvinar::reference {
namespace {

double step_towards(double seconds, double span) {
  return seconds / (seconds + span);
}

}  // namespace

Novelty::Novelty(Size analysis, double hold, double tolerance)
    : analysis_(analysis), hold_(hold), tolerance_(tolerance), memory_({}) {}

void Novelty::restart(const CellPlanes& cells) {
  view_ = {};
  memory_ = NoveltyMemory(cells[0].size);
  memory_.background = cells;
}

bool Novelty::has_settled_aside(const Alignment& alignment) const {
  const auto [x, y] = view_.mean_shift;
  const auto is_held = [&](const auto& cell) { return memory_.held(cell[0], cell[1]) > 0; };
  return std::max(std::abs(x), std::abs(y)) > 1.5 &&
         std::max(std::abs(alignment.x - x), std::abs(alignment.y - y)) < 1 &&
         std::ranges::none_of(sample_cells(memory_.held.size), is_held);
}

bool Novelty::notices_jump(const Comparison& frame, double seconds) {
  const Light& light = frame.light;
  double jump = 0;
  for (int bin = 0; bin < 16; ++bin) {
    const double level = light.levels[bin];
    jump += light.shares[bin] * std::abs(light(0, level) - view_.expected(0, level));
  }
  for (int i = 0; i < 2; ++i) jump += 10 * std::abs(light.gains[i] - view_.expected.gains[i]);
  int worse = 0;
  for (int tile = 0; tile < 9; ++tile) {
    const double fit = frame.alignment.fits[tile];
    worse += static_cast<int>(fit >= 0 && fit < view_.fits[tile] - 0.25);
  }
  if (worse >= 5) jump += 20;
  const bool jumps = jump > 5 + 3 * view_.usual_jump;
  view_.usual_jump = std::lerp(view_.usual_jump, jump, step_towards(seconds, 2));
  return jumps;
}

void Novelty::remember_view(const Comparison& frame, double rate) {
  std::vector<int> steps(64);
  for (const auto& [x, y] : sample_cells(memory_.held.size)) {
    const double step = std::abs(frame.difference(0, x, y) - frame.difference(0, x + 1, y));
    ++steps[std::min(static_cast<int>(2 * step), 63)];
  }
  view_.noise = quantile(steps, 0.5) / 2 / 0.95;
  view_.fits = frame.alignment.fits;
  view_.expected = frame.light;
  for (double& offset : view_.expected.offsets) offset *= 1 - rate;
  for (double& shift : view_.expected.shifts) shift *= 1 - rate;
  for (double& gain : view_.expected.gains) gain = std::lerp(gain, 1, rate);
}

void Novelty::replace(const Comparison& frame, int x, int y, ClassifiedCell cell, double seconds,
                      double rate, bool recolored) {
  using enum CellClass;
  const CellClass kind = cell.kind;
  if (kind == expired || memory_.has_covered(x, y) != 0) {
    double gap = 0;
    for (int c = 0; c < 3; ++c) {
      double& covered = memory_.covered[c](x, y);
      if (memory_.has_covered(x, y) == 0) covered = memory_.background[c](x, y);
      gap += std::abs(covered - memory_.background[c](x, y));
      covered = std::lerp(covered, frame.light(c, covered), rate);
    }
    memory_.has_covered(x, y) = kind == expired || gap > frame.thresholds(x, y) / 2;
  }
  double& onsets = memory_.onsets(x, y);
  if (kind == thing) {
    onsets = cell.small ? onsets + (memory_.held(x, y) == 0) : 0;
  } else if (cell.small && memory_.still(x, y) == 0) {
    onsets += std::min(5 * seconds, 1.0);
  }
  if (kind == background || kind == enclosed) return;
  if (recolored && memory_.held(x, y) > 0) memory_.colorless(x, y) = 1;
  if (kind != stale && kind != expired) return;
  for (int c = 0; c < 3; ++c) memory_.background[c](x, y) += frame.difference(c, x, y);
}

void Novelty::keep_time(const Comparison& frame, int x, int y, CellClass kind, double seconds) {
  using enum CellClass;
  const double difference = frame.difference(0, x, y);
  if (kind != background && kind != enclosed &&
      std::abs(difference - memory_.still_difference(x, y)) < frame.thresholds(x, y)) {
    memory_.still(x, y) += seconds;
  } else {
    memory_.still(x, y) = 0;
    memory_.still_difference(x, y) = difference;
  }
  memory_.doubt(x, y) = kind == doubtful ? memory_.doubt(x, y) + seconds : 0;
  if (kind != doubtful) memory_.held(x, y) = kind == thing ? memory_.held(x, y) + seconds : 0;
  memory_.onsets(x, y) *= 1 - step_towards(seconds, 5);
}

void Novelty::learn(const Comparison& frame, int x, int y, CellClass kind, double seconds,
                    double rate, bool jumps) {
  using enum CellClass;
  const bool shown = frame.alignment.shows(memory_.held.size, x, y);
  const bool changed = frame.changed(x, y) != 0;
  const double deviation = std::abs(frame.difference(0, x, y));
  const double threshold = frame.thresholds(x, y);
  if (shown && (kind == clutter || (!changed && deviation <= threshold))) {
    memory_.variance(x, y) =
        std::lerp(memory_.variance(x, y), std::pow(std::min(deviation, 2 * threshold), 2),
                  step_towards(seconds, std::min(8.0, 2 * view_.age)));
  }
  const bool hidden = !shown || kind == thing || kind == doubtful || kind == enclosed;
  const double share = hidden ? 0 : changed && !jumps ? 0.25 : 1;
  for (int c = 0; c < 3; ++c) {
    const double target = std::lerp(frame.predicted[c](x, y), frame.observed[c](x, y), share);
    const bool unknown = c > 0 && memory_.colorless(x, y) > 0;
    memory_.background[c](x, y) =
        std::lerp(memory_.background[c](x, y), target, unknown ? 1 : rate);
  }
  if (!changed) memory_.colorless(x, y) = std::max(memory_.colorless(x, y) - seconds, 0.0);
}

Novelty::Result Novelty::next(const CellPlanes& cells, double seconds) {
  Result result{Grid(analysis_)};
  if (std::exchange(first_, false)) {
    restart(cells);
    return result;
  }
  const Size grid = cells[0].size;
  const Comparison frame(memory_, cells, view_.expected, view_.noise, tolerance_);
  const Alignment& shift = frame.alignment;
  view_.mean_shift = {std::lerp(view_.mean_shift[0], shift.x, step_towards(seconds, 3)),
                      std::lerp(view_.mean_shift[1], shift.y, step_towards(seconds, 3))};
  const auto samples = sample_cells(grid);
  const auto differs = [&](const auto& cell) { return frame.differs(cell[0], cell[1]) != 0; };
  const double changed = 1.0 * std::ranges::count_if(samples, differs) / std::ssize(samples);
  const bool lost = shift.unmatched && changed > 0.1;
  view_.lost = lost ? view_.lost + seconds : 0;
  const bool turned = lost && view_.lost >= std::min(0.5, view_.age);
  result.cut = turned && view_.age >= 1;
  if (turned || has_settled_aside(shift)) {
    restart(cells);
    return result;
  }
  if (lost) {
    for (int i = 0; i < grid.area(); ++i) {
      const auto kind = memory_.held.values[i] > 0 ? CellClass::thing : CellClass::background;
      keep_time(frame, i % grid.width, i / grid.width, kind, seconds);
    }
    return result;
  }

  const bool jumps = notices_jump(frame, seconds);
  const GridOf<ClassifiedCell> classified = classify_cells(memory_, frame, jumps, view_.age, hold_);
  view_.frames = jumps ? 1 : view_.frames + 1;
  view_.age += seconds;
  const double rate = std::max(step_towards(seconds, 5), 1 / view_.frames);
  remember_view(frame, rate);
  Grid scores(grid);
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      const CellClass kind = classified(x, y).kind;
      replace(frame, x, y, classified(x, y), seconds, rate, jumps && changed > 0.25);
      keep_time(frame, x, y, kind, seconds);
      learn(frame, x, y, kind, seconds, rate, jumps);
      if (kind != CellClass::thing || view_.age < 0.5) continue;
      scores(x, y) = frame.contrast(x, y) / (frame.contrast(x, y) + 32);
    }
  }
  result.map = Grid::make(analysis_, [&](int x, int y) {
    const auto whole = [](double value) { return static_cast<int>(std::floor(value + 0.5)); };
    return scores.repeated(x / 2 - whole(shift.x), y / 2 - whole(shift.y));
  });
  return result;
}

}  // namespace pulvinar::reference
