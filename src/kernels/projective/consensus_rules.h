#pragma once

#include <cstdint>

#include "kernels/features/match_rules.h"
#include "kernels/projective/matrix.h"

/// RANSAC: the transform through four matches that most of the others agree with.
namespace pulvinar::kernels::projective {

/// What is known so far of the transform between two pictures, in their framings.
struct Fit {
  Matrix<double> matrix;  ///< Its last entry is 1.
  int pairs = 0;
  int inliers = 0;
  float mean_square_error = 0;  ///< Of the inliers.
};

/// Matched corners, in their pictures' framings.
struct Pairs {
  enum Row : int { from_x, from_y, to_x, to_y, tolerance, row_count };

  ImageView<float> rows;

  /// The squared distance of a pair from a transform, as a share of what an inlier may have.
  [[nodiscard]] constexpr float misfit(const Matrix<float>& matrix, int i) const {
    const auto [x, y, depth] = matrix.map(rows(i, from_x), rows(i, from_y));
    const float right = x - rows(i, to_x);
    const float down = y - rows(i, to_y);
    return (right * right + down * down) / (rows(i, tolerance) * rows(i, tolerance));
  }
};

/// Packs the matches together. A place is a corner of the first picture.
struct GatherPairs {
  static constexpr int kCost = 200;

  ImageView<const features::Corner> first;
  const features::Corner* second;
  const int* partners;
  Framing from;
  Framing to;
  Pairs pairs;
  Fit* fit;

  constexpr void operator()(int index, int /*y*/, int /*layer*/) const {
    const bool matched = partners[index] != features::kNoMatch;
    int earlier = 0;
    for (int i = 0; i < index; ++i) earlier += static_cast<int>(partners[i] != features::kNoMatch);
    if (index == first.size.width - 1) *fit = {.matrix = {}, .pairs = earlier + (matched ? 1 : 0)};
    if (!matched) return;
    const features::Corner partner = second[partners[index]];
    const Point start = from.framed(first(index, 0).place);
    const Point end = to.framed(partner.place);
    const float pixels = 2 + partner.scale;  // A coarse level places a corner less well.
    const std::array column{start.x, start.y, end.x, end.y, pixels / to.radius};
    for (int row = 0; row < Pairs::row_count; ++row) pairs.rows(earlier, row) = column[row];
  }
};

struct Guess {
  Matrix<float> matrix;
  int support = 0;  ///< Each inlier adds up to 16, by how well it fits.
};

/// A place is a hypothesis. Its four pairs depend on its index alone, so runs are repeatable.
struct TryQuads {
  static constexpr int kCost = 500;

  Pairs pairs;
  const Fit* fit;
  Guess* guesses;

  constexpr void operator()(int index, int /*y*/, int /*layer*/) const {
    guesses[index] = {};
    const int count = fit->pairs;
    if (count < 4) return;
    std::array<int, 4> quad{};
    for (int i = 0; i < 4; ++i) quad[i] = static_cast<int>(scrambled(4 * index + i) % count);
    const Basis from = basis_of(quad, Pairs::from_x);
    const Basis to = basis_of(quad, Pairs::to_x);
    // Rejects mirrored triangles, which no camera produces, and degenerate ones.
    for (int i = 0; i < 4; ++i) {
      if (from.areas[i] * to.areas[i] <= 1e-12) return;
    }
    const Matrix<double> exact = to.matrix * from.matrix.adjugate();
    const auto matrix = exact.over<float>(exact.at[8]);
    int support = 0;
    for (int i = 0; i < count; ++i) {
      const float misfit = pairs.misfit(matrix, i);
      support += static_cast<int>(16 - 16 * (misfit < 1 ? misfit : 1));
    }
    guesses[index] = {matrix, support};
  }

  static constexpr std::uint64_t scrambled(std::uint64_t number) {
    for (int round = 0; round < 3; ++round) {
      number = (number + 1) * 0x9E3779B97F4A7C15U;
      number ^= number >> 32U;
    }
    return number >> 32U;
  }

  /// What takes the axes to three points, and (1, 1, 1) to the fourth; and their four triangles.
  struct Basis {
    Matrix<double> matrix;
    std::array<double, 4> areas;
  };

  [[nodiscard]] constexpr Basis basis_of(const std::array<int, 4>& quad, int x_row) const {
    const auto x = [&](int i) -> double { return pairs.rows(quad[i], x_row); };
    const auto y = [&](int i) -> double { return pairs.rows(quad[i], x_row + 1); };
    const auto area = [&](int a, int b, int c) {
      return (x(b) - x(a)) * (y(c) - y(a)) - (x(c) - x(a)) * (y(b) - y(a));
    };
    Basis basis{{}, {area(3, 1, 2), area(0, 3, 2), area(0, 1, 3), area(0, 1, 2)}};
    for (int i = 0; i < 3; ++i) {
      basis.matrix.at[i] = basis.areas[i] * x(i);
      basis.matrix.at[3 + i] = basis.areas[i] * y(i);
      basis.matrix.at[6 + i] = basis.areas[i];
    }
    return basis;
  }
};

/// A place is a group of hypotheses. If there is only one group, its best also becomes the fit.
struct ChooseGuess {
  static constexpr int kCost = 16;
  static constexpr int kGroup = 64;

  const Guess* guesses;
  Guess* winners;
  Fit* fit = nullptr;

  constexpr void operator()(int group, int /*y*/, int /*layer*/) const {
    const Guess* own = guesses + group * kGroup;
    int best = 0;
    for (int i = 0; i < kGroup; ++i) best = std::max(best, own[i].support * kGroup + i);
    winners[group] = own[best % kGroup];
    if (fit != nullptr) fit->matrix = own[best % kGroup].matrix.over<double>(1);
  }
};

}  // namespace pulvinar::kernels::projective
