#include "reference/operators.h"

#include <array>
#include <cmath>
#include <numbers>

#include "kernels/stereo/paths.h"

namespace pulvinar::reference {
namespace {

Grid correlated(const Grid& grid, const std::vector<double>& across,
                const std::vector<double>& down) {
  const int radius = static_cast<int>(across.size()) / 2;
  return Grid::make(grid.size, [&](int x, int y) {
    double sum = 0;
    for (int j = -radius; j <= radius; ++j) {
      for (int i = -radius; i <= radius; ++i)
        sum += across[i + radius] * down[j + radius] * grid.repeated(x + i, y + j);
    }
    return sum;
  });
}

int census_distance(const Grid& left, const Grid& right, int x, int y, int disparity) {
  int differing = 0;
  for (int j = -2; j <= 2; ++j) {
    for (int i = -2; i <= 2; ++i) {
      differing += (left.repeated(x + i, y + j) < left(x, y)) !=
                   (right.repeated(x - disparity + i, y + j) < right(x - disparity, y));
    }
  }
  return differing;
}

using Costs = GridOf<std::vector<int>>;

void add_path(const Grid& left, const Costs& costs, int step_x, int step_y, Costs& extras) {
  namespace stereo = kernels::stereo;
  const auto [width, height] = left.size;
  Costs path = costs;
  for (int j = 0; j < height; ++j) {
    for (int i = 0; i < width; ++i) {
      const int x = step_x < 0 ? width - 1 - i : i;
      const int y = step_y < 0 ? height - 1 - j : j;
      const std::vector<int> before = path.or_zero(x - step_x, y - step_y);
      for (int d = 0; d < std::ssize(before); ++d) {
        const int least = std::ranges::min(before);
        int best = std::min(before[d],
                            least + stereo::jump_penalty(left(x, y), left(x - step_x, y - step_y)));
        if (d > 0) best = std::min(best, before[d - 1] + stereo::kStepPenalty);
        if (d + 1 < std::ssize(before)) best = std::min(best, before[d + 1] + stereo::kStepPenalty);
        path(x, y)[d] += best - least;
        extras(x, y)[d] += best - least;
      }
    }
  }
}

}  // namespace

Grid canny(const Grid& grey, double low, double high, bool smooth) {
  Grid image = smooth ? correlated(grey, {1, 4, 6, 4, 1}, {1, 4, 6, 4, 1}) : grey;
  for (double& value : image.values) value = smooth ? std::round(value / 256) : value;
  const Grid right = correlated(image, {-1, 0, 1}, {1, 2, 1});
  const Grid down = correlated(image, {1, 2, 1}, {-1, 0, 1});
  const Grid slope = Grid::make(grey.size, [&](int x, int y) {
    return std::sqrt(right(x, y) * right(x, y) + down(x, y) * down(x, y));
  });
  const auto is_crest = [&](int x, int y) {
    constexpr std::array<std::array<int, 2>, 4> kAhead{{{1, 0}, {1, 1}, {0, 1}, {-1, 1}}};
    const auto [i, j] =
        kAhead[(std::lround(std::atan2(down(x, y), right(x, y)) * 4 / std::numbers::pi) + 4) % 4];
    const double ahead = slope.or_zero(x + i, y + j);
    return slope(x, y) > slope.or_zero(x - i, y - j) &&
           (i * j == 0 ? slope(x, y) >= ahead : slope(x, y) > ahead);
  };
  Grid edges(grey.size);
  std::vector<std::array<int, 2>> next;
  for (int y = 0; y < grey.size.height; ++y) {
    for (int x = 0; x < grey.size.width; ++x) {
      if (slope(x, y) > high) next.push_back({x, y});
    }
  }
  while (!next.empty()) {
    const auto [x, y] = next.back();
    next.pop_back();
    if (slope.or_zero(x, y) <= low || edges(x, y) > 0 || !is_crest(x, y)) continue;
    edges(x, y) = 255;
    for (int i = 0; i < 9; ++i) next.push_back({x + i % 3 - 1, y + i / 3 - 1});
  }
  return edges;
}

Grid semi_global_winners(const Grid& left, const Grid& right, int most) {
  namespace stereo = kernels::stereo;
  const Costs costs = Costs::make(left.size, [&](int x, int y) {
    std::vector<int> each(most + 1, stereo::kOutsideCost);
    for (int d = 0; d <= std::min(most, x); ++d) {
      each[d] = census_distance(left, right, x, y, d) +
                std::min<int>(std::abs(left(x, y) - right(x - d, y)), stereo::kMostGreyCost);
    }
    return each;
  });
  Costs extras = Costs::make(left.size, [&](int, int) { return std::vector<int>(most + 1); });
  for (const int sign : {1, -1}) {
    add_path(left, costs, sign, 0, extras);
    add_path(left, costs, 0, sign, extras);
  }
  return Grid::make(left.size, [&](int x, int y) {
    std::vector<int> totals(most + 1);
    std::ranges::transform(costs(x, y), extras(x, y), totals.begin(), stereo::total_cost);
    return std::ranges::min_element(totals) - totals.begin();
  });
}

double slant_sum(const Grid& plane, double column, double slope) {
  double sum = 0;
  for (int y = 0; y < plane.size.height; ++y) {
    const double x = column + slope * (y - (plane.size.height - 1) / 2.0);
    const auto left = static_cast<int>(std::floor(x));
    sum += std::lerp(plane.or_zero(left, y), plane.or_zero(left + 1, y), x - left);
  }
  return sum;
}

double chirplet_power(std::span<const std::complex<double>> signal, double time, double frequency,
                      double rate, double deviation) {
  std::complex<double> sum = 0;
  for (int i = 0; i < std::ssize(signal); ++i) {
    const double t = i - time;
    sum += signal[i] * std::polar(std::exp(-t * t / (2 * deviation * deviation)),
                                  -2 * std::numbers::pi * (frequency + rate * t / 2) * t);
  }
  return std::norm(sum) / (2 * std::numbers::pi * deviation * deviation);
}

}  // namespace pulvinar::reference
