#pragma once

#include "kernels/projective/consensus_rules.h"

/// A step of Gauss and Newton's method on a transform's eight free entries: parts of the normal
/// equations are summed side by side, added in a fixed order, and solved, all on the device.
namespace pulvinar::kernels::projective {

struct Equations {
  static constexpr int kUnknowns = 8;
  static constexpr int kRightSide = kUnknowns * kUnknowns;
  static constexpr int kInliers = kRightSide + kUnknowns;
  static constexpr int kSquaredError = kInliers + 1;
  static constexpr int kEntries = kSquaredError + 1;

  std::array<float, kEntries> sums{};

  /// Adds a `residual` that grows by `slope` as the `image` of (x, y) moves.
  constexpr void add(float x, float y, Matrix<float>::Image image, Point slope, float residual,
                     float weight) {
    const float a = slope.x / image.depth;
    const float b = slope.y / image.depth;
    const float c = -(a * image.x + b * image.y);
    const std::array<float, kUnknowns> row{a * x, a * y, a, b * x, b * y, b, c * x, c * y};
    for (int i = 0; i <= kUnknowns; ++i) {
      const float factor = weight * (i < kUnknowns ? row[i] : residual);
      for (int j = 0; j < kUnknowns; ++j) sums[i * kUnknowns + j] += factor * row[j];
    }
  }
};

/// Of the distances between matched corners. A place is a part.
struct SumPairs {
  static constexpr int kCost = 1000;
  static constexpr int kParts = 128;

  Pairs pairs;
  const Fit* fit;
  Equations* parts;

  constexpr void operator()(int part, int /*y*/, int /*layer*/) const {
    const auto matrix = fit->matrix.over<float>(1);
    Equations equations;
    for (int i = part; i < fit->pairs; i += kParts) {
      const float misfit = pairs.misfit(matrix, i);
      if (!(misfit < 1)) continue;
      const float x = pairs.rows(i, Pairs::from_x);
      const float y = pairs.rows(i, Pairs::from_y);
      const float tolerance = pairs.rows(i, Pairs::tolerance);
      const float weight = (1 - misfit) * (1 - misfit) / (tolerance * tolerance);
      const auto image = matrix.map(x, y);
      equations.add(x, y, image, {1, 0}, image.x - pairs.rows(i, Pairs::to_x), weight);
      equations.add(x, y, image, {0, 1}, image.y - pairs.rows(i, Pairs::to_y), weight);
      equations.sums[Equations::kInliers] += 1;
      equations.sums[Equations::kSquaredError] += misfit * tolerance * tolerance;
    }
    parts[part] = equations;
  }
};

/// Of the differences between two pictures of local contrast, within about 1 of 0. A place is a
/// part.
struct SumPixels {
  static constexpr int kCost = 1000;
  static constexpr int kParts = 4096;
  static constexpr int kMargin = 6;  // Nearer to a border, the blurs have seen repeated pixels.

  ImageView<const float> first;
  ImageView<const float> second;
  ImageView<const float> right;  ///< The gradient of the second.
  ImageView<const float> down;
  int step = 1;  ///< Pixels from one sample to the next.
  const Fit* fit;
  Equations* parts;

  constexpr void operator()(int part, int /*y*/, int /*layer*/) const {
    constexpr float kUsualDifference = 0.4F;
    const Framing from(first.size);
    const Framing to(second.size);
    const auto matrix = fit->matrix.over<float>(1);
    const Size grid = Size{std::max(first.size.width - 2 * kMargin, 0),
                           std::max(first.size.height - 2 * kMargin, 0)}
                          .decimated(step);
    Equations equations;
    const auto end = static_cast<int>(grid.area() * (part + 1) / kParts);
    for (auto i = static_cast<int>(grid.area() * part / kParts); i < end; ++i) {
      const int column = kMargin + i % grid.width * step;
      const int row = kMargin + i / grid.width * step;
      const Point start = from.framed({column + 0.5F, row + 0.5F});
      const auto image = matrix.map(start.x, start.y);
      const float u = image.x * to.radius + (to.centre.x - 0.5F);
      const float v = image.y * to.radius + (to.centre.y - 0.5F);
      const bool inside = image.depth > 0 && u >= kMargin && u < second.size.width - kMargin &&
                          v >= kMargin && v < second.size.height - kMargin;
      if (!inside) continue;
      const float difference = sample_bilinear(second, u, v) - first(column, row);
      const float damping = 1 + difference * difference / (kUsualDifference * kUsualDifference);
      equations.add(start.x, start.y, image,
                    {sample_bilinear(right, u, v), sample_bilinear(down, u, v)},
                    difference / to.radius, 1 / (damping * damping));
    }
    parts[part] = equations;
  }
};

/// A place is an entry, and its row a group of `count` parts.
struct AddParts {
  static constexpr int kCost = 64;

  const Equations* parts;
  int count;
  Equations* totals;

  constexpr void operator()(int entry, int group, int /*layer*/) const {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += parts[group * count + i].sums[entry];
    totals[group].sums[entry] = static_cast<float>(sum);
  }
};

/// For one place. Equations that do not fix every entry leave the transform as it is.
struct Descend {
  static constexpr int kCost = 1;

  const Equations* total;
  float pace;  ///< The share of the step that is taken; 0 only notes the inliers.
  Fit* fit;

  constexpr void operator()(int /*x*/, int /*y*/, int /*layer*/) const {
    constexpr int kSize = Equations::kUnknowns;
    const auto& sums = total->sums;
    fit->inliers = static_cast<int>(sums[Equations::kInliers]);
    fit->mean_square_error = sums[Equations::kSquaredError] / std::max(fit->inliers, 1);

    // The matrix is symmetric, so the row of the right side is eliminated like any other.
    std::array<double, Equations::kInliers> rows{};
    for (int i = 0; i < Equations::kInliers; ++i) rows[i] = sums[i];
    for (int k = 0; k < kSize; ++k) {
      if (!(rows[k * kSize + k] > 1e-6 * sums[k * kSize + k])) return;
      for (int i = k + 1; i <= kSize; ++i) {
        const double factor = rows[i * kSize + k] /= rows[k * kSize + k];
        for (int j = k + 1; j < kSize; ++j) rows[i * kSize + j] -= factor * rows[k * kSize + j];
      }
    }
    double* steps = &rows[Equations::kRightSide];
    for (int k = kSize - 1; k >= 0; --k) {
      for (int i = k + 1; i < kSize; ++i) steps[k] -= rows[i * kSize + k] * steps[i];
      fit->matrix.at[k] -= pace * steps[k];
    }
  }
};

}  // namespace pulvinar::kernels::projective
