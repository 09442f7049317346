#pragma once

#include <cmath>

#include "kernels/novelty/cell_rules.h"

/// Finds how far the camera has shaken, and aligns the frame with the background.
namespace pulvinar::kernels::novelty {

inline constexpr int kMatchedRows = 24;
inline constexpr int kMatchedRuns = kMatchedRows * kTilesAcross;  ///< A row's cells in one tile.
inline constexpr int kUnshifted = kShifts / 2;
inline constexpr int kSumWords = sizeof(Sums) / sizeof(int);

struct ClearSums {
  static constexpr int kReach = 0;

  const Frame& frame;

  PULVINAR_PORTABLE void operator()(Place at) const {
    reinterpret_cast<int*>(frame.workspace)[at.x] = 0;
  }
};

/// The background's gradient, and its slopes where nothing hides it.
struct DescribeBackground {
  static constexpr int kReach = 1;

  const Frame& frame;

  PULVINAR_PORTABLE void operator()(Place at) const {
    const float* luma = frame.state(kBackground);
    const int cell = frame.index(at.x, at.y);
    const int above = frame.index(at.x, clamp_index(at.y - 1, frame.grid.height));
    const int below = frame.index(at.x, clamp_index(at.y + 1, frame.grid.height));
    const float dx = luma[frame.index(at.beside(1), at.y)] - luma[frame.index(at.beside(-1), at.y)];
    const float dy = luma[below] - luma[above];
    const float shown = frame.state(kHeldSeconds)[cell] > 0 ? 0.0F : 1.0F;
    const Slope slope(shown * dx, shown * dy);
    frame.flags(kBackgroundSlopeX)[cell] = slope.x;
    frame.flags(kBackgroundSlopeY)[cell] = slope.y;
    frame.work(kEdge)[cell] = std::abs(dx) + std::abs(dy);
  }
};

constexpr int correlate(const std::uint8_t* a, const std::uint8_t* b, int count,
                        std::ptrdiff_t plane) {
  const auto product = [&](std::ptrdiff_t i) {
    return static_cast<std::int8_t>(a[i]) * static_cast<std::int8_t>(b[i]);
  };
  int sum = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 16  // Few threads do this, so each must keep many loads in flight.
#endif
  for (int i = 0; i < count; ++i) sum += product(i) + product(plane + i);
  return sum;
}

/// Correlates one of the kMatchedRuns of the background's slopes with `slopes`, at an offset.
PULVINAR_PORTABLE inline void match_run(const Frame& frame, int run, const std::uint8_t* slopes,
                                        int offset, TileSums& sums) {
  const Size inner{frame.grid.width - 2 * kMostShift, frame.grid.height - 2 * kMostShift};
  // In so few cells, one thing would be all that is matched.
  if (inner.width < 2 * kMostShift || inner.height < 2 * kMostShift) return;
  const int row = run / kTilesAcross;
  const int column = run % kTilesAcross;
  const int y = kMostShift + (2 * row + 1) * inner.height / (2 * kMatchedRows);
  const int first = column * inner.width / kTilesAcross;
  const int start = frame.index(kMostShift + first, y);
  const int sum = correlate(frame.flags(kBackgroundSlopeX) + start, slopes + start + offset,
                            (column + 1) * inner.width / kTilesAcross - first, frame.grid.area());
  add_to(sums.tiles[row * kTilesAcross / kMatchedRows * kTilesAcross + column], sum);
  add_to(sums.total, sum);
}

/// The shifts of at most one cell, and then the background with itself, for each run.
struct MatchNearShifts {
  static constexpr int kColumns = 10;

  const Frame& frame;

  PULVINAR_PORTABLE void operator()(Place at) const {
    if (at.x == kColumns - 1) {
      return match_run(frame, at.y, frame.flags(kBackgroundSlopeX), 0, frame.sums().texture);
    }
    const int dx = at.x % 3 - 1;
    const int dy = at.x / 3 - 1;
    match_run(frame, at.y, frame.input(kSlopeX), frame.index(dx, dy),
              frame.sums().matches[kUnshifted + dy * kShiftsAcross + dx]);
  }
};

/// The other shifts, unless the camera is plainly at rest.
struct MatchFarShifts {
  const Frame& frame;

  PULVINAR_PORTABLE void operator()(Place at) const {
    const int dx = at.x % kShiftsAcross - kMostShift;
    const int dy = at.x / kShiftsAcross - kMostShift;
    if ((std::abs(dx) <= 1 && std::abs(dy) <= 1) || is_at_rest(frame.sums())) return;
    match_run(frame, at.y, frame.input(kSlopeX), frame.index(dx, dy), frame.sums().matches[at.x]);
  }

  PULVINAR_PORTABLE static bool is_at_rest(const Sums& sums) {
    const int match = sums.matches[kUnshifted].total;
    const auto beats = [&](int step) { return match >= sums.matches[kUnshifted + step].total; };
    return 4 * match >= 3 * sums.texture.total && beats(-1) && beats(1) && beats(-kShiftsAcross) &&
           beats(kShiftsAcross);
  }
};

/// Its extent is one place.
struct ChooseShift {
  static constexpr bool kReadsOnlySums = true;

  const Frame& frame;

  PULVINAR_PORTABLE void operator()(Place /*at*/) const {
    const Sums& sums = frame.sums();
    int best = kUnshifted;
    int most = sums.matches[best].total;
    for (int shift = 0; shift < kShifts; ++shift) {
      const int match = sums.matches[shift].total;
      best = match > most ? shift : best;
      most = match > most ? match : most;
    }
    // A large thing that moves over a plain background must not take the view with it.
    constexpr int kLeastTiles = 5;
    int agreeing = 0;
    for (int tile = 0; tile < kTiles; ++tile) {
      agreeing +=
          static_cast<int>(sums.matches[best].tiles[tile] > sums.matches[kUnshifted].tiles[tile]);
    }
    const bool is_far = std::abs(best % kShiftsAcross - kMostShift) > 1 ||
                        std::abs(best / kShiftsAcross - kMostShift) > 1;
    const bool is_clear = 10 * (most - sums.matches[kUnshifted].total) > sums.texture.total;
    if (agreeing < kLeastTiles || (is_far && !is_clear)) best = kUnshifted;

    const int column = best % kShiftsAcross - kMostShift;
    const int row = best / kShiftsAcross - kMostShift;
    Findings& findings = frame.findings();
    findings.shift = {refined(sums, best, column, 1), refined(sums, best, row, kShiftsAcross)};
    const bool lost_texture = rate_tiles(best);
    findings.unmatched =
        lost_texture || std::abs(column) == kMostShift || std::abs(row) == kMostShift;
  }

  /// The peak of a parabola. A small fraction is dropped, so that a steady view is not blurred.
  PULVINAR_PORTABLE static float refined(const Sums& sums, int best, int whole, int step) {
    constexpr float kLeastFraction = 0.08F;
    if (std::abs(whole) == kMostShift) return static_cast<float>(whole);
    const int peak = sums.matches[best].total;
    const auto before = static_cast<float>(peak - sums.matches[best - step].total);
    const auto after = static_cast<float>(peak - sums.matches[best + step].total);
    if (before + after <= 0) return static_cast<float>(whole);
    const float fraction = limited((before - after) / (2 * (before + after)), -0.5F, 0.5F);
    return static_cast<float>(whole) + (std::abs(fraction) < kLeastFraction ? 0 : fraction);
  }

  /// Finds each tile's fit, and returns whether most are bad.
  [[nodiscard]] PULVINAR_PORTABLE bool rate_tiles(int best) const {
    constexpr int kLeastTexture = 4;  // For each cell that was matched.
    constexpr float kBadFit = 0.4F;
    const Sums& sums = frame.sums();
    int textured = 0;
    int lost = 0;
    for (int tile = 0; tile < kTiles; ++tile) {
      const int texture = sums.texture.tiles[tile];
      float& fit = frame.findings().fits[tile];
      fit = -1;
      if (texture * kTiles < kLeastTexture * kMatchedRows * frame.grid.width) continue;
      fit = greater(
          static_cast<float>(sums.matches[best].tiles[tile]) / static_cast<float>(texture), 0);
      ++textured;
      lost += static_cast<int>(fit < kBadFit);
    }
    return lost >= 3 && 3 * lost >= 2 * textured;
  }
};

/// 1 if the frame shows a cell of the background, and otherwise 0.
constexpr float in_view(Size grid, Point shift, int x, int y) {
  constexpr float kSlack = 0.25F;
  const auto beyond = [](int cell, float by, int cells) {
    const float position = static_cast<float>(cell) + by;
    return greater(-position, position - static_cast<float>(cells - 1));
  };
  return as_number(greater(beyond(x, shift.x, grid.width), beyond(y, shift.y, grid.height)) <=
                   kSlack);
}

/// Bilinear.
struct AlignFrame {
  static constexpr int kReach = kMostShift + 1;

  const Frame& frame;
  Point shift = frame.findings().shift;
  int dx = rounded(shift.x - 0.5F);
  int dy = rounded(shift.y - 0.5F);

  PULVINAR_PORTABLE void operator()(Place at) const {
    const int cell = frame.index(at.x, at.y);
    frame.work(kObserved)[cell] = sample(kLumaCells, at);
    frame.work(kObserved + 1)[cell] = sample(kCbCells, at) - 128;
    frame.work(kObserved + 2)[cell] = sample(kCrCells, at) - 128;
  }

  [[nodiscard]] PULVINAR_PORTABLE float sample(int plane, Place at) const {
    const auto in_row = [&](int y) {
      const std::uint8_t* row = frame.input(plane) + frame.clamped(0, y);
      return mix(row[at.beside(dx)], row[at.beside(dx + 1)], shift.x - static_cast<float>(dx));
    };
    return mix(in_row(at.y + dy), in_row(at.y + dy + 1), shift.y - static_cast<float>(dy));
  }
};

}  // namespace pulvinar::kernels::novelty
