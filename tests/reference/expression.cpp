#include "reference/expression.h"

#include <array>
#include <cmath>
#include <functional>

namespace pulvinar::reference {
namespace {

using models::expression::Operator;

/// Whether a structuring element holds an offset.
using Element = bool (*)(int x, int y);

constexpr Element kDisk = [](int x, int y) { return x * x + y * y <= 5; };
constexpr Element kSquare = [](int x, int y) { return std::abs(x) <= 2 && std::abs(y) <= 2; };
constexpr Element kDiamond = [](int x, int y) { return std::abs(x) + std::abs(y) <= 2; };
constexpr Element kCross = [](int x, int y) { return std::abs(x) + std::abs(y) <= 1; };
constexpr Element kFrame = [](int x, int y) { return std::abs(x) == 4 || std::abs(y) == 4; };

Grid each_pair(const Grid& a, const Grid& b, const std::function<double(double, double)>& value) {
  return Grid::make(a.size,
                    [&](int x, int y) { return std::clamp(value(a(x, y), b(x, y)), -1e18, 1e18); });
}

Grid each_value(const Grid& a, const std::function<double(double)>& value) {
  return each_pair(a, a, [&](double own, double) { return value(own); });
}

Grid dilated(const Grid& grid, Element holds) {
  return Grid::make(grid.size, [&](int x, int y) {
    double most = -HUGE_VAL;
    for (int j = -4; j <= 4; ++j) {
      for (int i = -4; i <= 4; ++i) {
        if (holds(i, j)) most = std::max(most, grid.repeated(x + i, y + j));
      }
    }
    return most;
  });
}

Grid eroded(const Grid& grid, Element holds) {
  return each_value(dilated(each_value(grid, std::negate()), holds), std::negate());
}

Grid hit_or_miss(const Grid& grid, Element hit) {
  return each_pair(eroded(grid, hit), dilated(grid, kFrame),
                   [](double inner, double outer) { return std::max(inner - outer, 0.0); });
}

/// Lantuéjoul's formula: what an opening takes from each of the erosions.
Grid skeleton_of(const Grid& grid) {
  Grid rest = each_value(grid, [](double value) { return value > 0.5; });
  Grid skeleton(grid.size);
  while (true) {
    const Grid next = eroded(rest, kCross);
    if (next.values == rest.values) return skeleton;
    const Grid lost = each_pair(rest, dilated(next, kCross), std::minus());
    skeleton = each_pair(skeleton, lost, std::plus());
    rest = next;
  }
}

/// Otsu's threshold, as the one that leaves the least variance within the two classes.
Grid thresholded(const Grid& grid) {
  const double least = std::ranges::min(grid.values);
  const double range = maximum(grid) - least;
  const Grid bins = each_value(grid, [&](double value) {
    return range == 0 ? 0 : std::min(std::floor((value - least) / range * 256), 255.0);
  });
  int best = 0;
  double least_scatter = HUGE_VAL;
  for (int last = 0; last < 255; ++last) {
    std::array<double, 2> count{};
    std::array<double, 2> sum{};
    double scatter = 0;
    for (const double bin : bins.values) {
      ++count[bin > last ? 1 : 0];
      sum[bin > last ? 1 : 0] += bin;
      scatter += bin * bin;
    }
    if (count[1] == 0) break;
    scatter -= sum[0] * sum[0] / count[0] + sum[1] * sum[1] / count[1];
    if (scatter >= least_scatter) continue;
    least_scatter = scatter;
    best = last;
  }
  return each_value(bins, [&](double bin) { return bin > best; });
}

/// The slope of the line that fits best under a Gaussian window.
Grid slope(const Grid& grid, bool along_x) {
  const std::vector<double> window = gaussian(1, 3);
  return Grid::make(grid.size, [&](int x, int y) {
    double covariance = 0;
    double variance = 0;
    for (int j = -3; j <= 3; ++j) {
      for (int i = -3; i <= 3; ++i) {
        const double weight = window[i + 3] * window[j + 3];
        const int d = along_x ? i : j;
        covariance += weight * d * grid.repeated(x + i, y + j);
        variance += weight * d * d;
      }
    }
    return covariance / variance;
  });
}

}  // namespace

Grid evaluate(const models::expression::Expression& expression, std::span<const Grid> inputs) {
  const auto& operands = expression.operands;
  const Grid a = operands.empty() ? inputs[expression.input] : evaluate(operands[0], inputs);
  const Grid b = operands.size() < 2 ? a : evaluate(operands[1], inputs);
  switch (expression.what) {
    case Operator::input:
      break;
    case Operator::constant:
      return each_value(a, [&](double) { return expression.constant; });
    case Operator::add:
      return each_pair(a, b, std::plus());
    case Operator::subtract:
      return each_pair(a, b, std::minus());
    case Operator::multiply:
      return each_pair(a, b, std::multiplies());
    case Operator::divide:
      return each_pair(a, b, [](double u, double v) { return v == 0 ? u : u / v; });
    case Operator::min:
      return each_pair(a, b, [](double u, double v) { return std::min(u, v); });
    case Operator::max:
      return each_pair(a, b, [](double u, double v) { return std::max(u, v); });
    case Operator::abs:
      return each_value(a, [](double v) { return std::abs(v); });
    case Operator::log:
      return each_value(a, [](double v) { return v == 0 ? 0 : std::log(std::abs(v)); });
    case Operator::exp:
      return each_value(a, [](double v) { return std::exp(v); });
    case Operator::square:
      return each_value(a, [](double v) { return v * v; });
    case Operator::sqrt:
      return each_value(a, [](double v) { return std::sqrt(std::abs(v)); });
    case Operator::complement:
      return each_value(a, [](double v) { return 1 - v; });
    case Operator::half:
      return each_value(a, [](double v) { return v / 2; });
    case Operator::round:
      return each_value(a, [](double v) { return std::round(v); });
    case Operator::floor:
      return each_value(a, [](double v) { return std::floor(v); });
    case Operator::ceil:
      return each_value(a, [](double v) { return std::ceil(v); });
    case Operator::threshold:
      return thresholded(a);
    case Operator::gauss1:
      return blur(a, 1, 3);
    case Operator::gauss2:
      return blur(a, 2, 6);
    case Operator::dx:
      return slope(a, true);
    case Operator::dy:
      return slope(a, false);
    case Operator::dilate_disk:
      return dilated(a, kDisk);
    case Operator::dilate_square:
      return dilated(a, kSquare);
    case Operator::dilate_diamond:
      return dilated(a, kDiamond);
    case Operator::erode_disk:
      return eroded(a, kDisk);
    case Operator::erode_square:
      return eroded(a, kSquare);
    case Operator::erode_diamond:
      return eroded(a, kDiamond);
    case Operator::hit_miss_disk:
      return hit_or_miss(a, kDisk);
    case Operator::hit_miss_square:
      return hit_or_miss(a, kSquare);
    case Operator::hit_miss_diamond:
      return hit_or_miss(a, kDiamond);
    case Operator::open:
      return dilated(eroded(a, kSquare), kSquare);
    case Operator::close:
      return eroded(dilated(a, kSquare), kSquare);
    case Operator::top_hat:
      return each_pair(a, dilated(eroded(a, kSquare), kSquare), std::minus());
    case Operator::bottom_hat:
      return each_pair(eroded(dilated(a, kSquare), kSquare), a, std::minus());
    case Operator::perimeter:
      return each_pair(a, eroded(a, kCross), std::minus());
    case Operator::convolve:
      return Grid::make(a.size, [&, &rows = expression.weights](int x, int y) {
        double sum = 0;
        for (int j = 0; j < std::ssize(rows); ++j) {
          for (int i = 0; i < std::ssize(rows[j]); ++i) {
            sum += rows[j][i] *
                   a.repeated(x + i - std::ssize(rows[j]) / 2, y + j - std::ssize(rows) / 2);
          }
        }
        return sum;
      });
    case Operator::skeleton:
      return skeleton_of(a);
  }
  return inputs[expression.input];
}

}  // namespace pulvinar::reference
