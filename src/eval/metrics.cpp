#include "eval/metrics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pulvinar::eval {
namespace {

double sum_of(Cells cells) {
  return std::reduce(cells.begin(), cells.end());
}

/// With a mean of 0 and a deviation of 1, or all 0.
std::vector<double> standardized(Cells map) {
  std::vector<double> result(map.size());
  if (is_constant(map)) return result;
  const auto count = static_cast<double>(map.size());
  const double mean = sum_of(map) / count;
  std::ranges::transform(map, result.begin(), [&](double cell) { return cell - mean; });
  const double deviation =
      std::sqrt(std::transform_reduce(result.begin(), result.end(), result.begin(), 0.0) / count);
  for (double& cell : result) cell /= deviation;
  return result;
}

std::vector<double> values_at(Cells map, std::span<const int> cells) {
  std::vector<double> values;
  for (const int cell : cells) values.push_back(map[cell]);
  return values;
}

}  // namespace

bool is_constant(Cells map) {
  return std::ranges::adjacent_find(map, std::ranges::not_equal_to{}) == map.end();
}

double nss(Cells map, std::span<const int> fixated) {
  return sum_of(values_at(standardized(map), fixated)) / static_cast<double>(fixated.size());
}

double auc(Cells map, std::span<const int> fixated, Cells negatives) {
  std::vector<double> positives = values_at(map, fixated);
  std::ranges::sort(positives);
  double wins = 0;
  double pairs = 0;
  for (std::size_t cell = 0; cell < map.size(); ++cell) {
    const double weight = negatives.empty() ? 1 : negatives[cell];
    const auto [tied, above] = std::equal_range(positives.begin(), positives.end(), map[cell]);
    wins += weight * (static_cast<double>(positives.end() - above) +
                      0.5 * static_cast<double>(above - tied));
    pairs += weight * static_cast<double>(positives.size());
  }
  return wins / pairs;
}

double cc(Cells map, Cells density) {
  const std::vector<double> first = standardized(map);
  const std::vector<double> second = standardized(density);
  return std::transform_reduce(first.begin(), first.end(), second.begin(), 0.0) /
         static_cast<double>(map.size());
}

std::vector<double> as_density(Cells map) {
  std::vector<double> density(map.size(), 1);
  if (!is_constant(map)) {
    const double floor = std::min(std::ranges::min(map), 0.0);
    std::ranges::transform(map, density.begin(), [&](double cell) { return cell - floor; });
  }
  const double sum = sum_of(density);
  for (double& cell : density) cell /= sum;
  return density;
}

double sim(Cells predicted, Cells recorded) {
  return std::transform_reduce(predicted.begin(), predicted.end(), recorded.begin(), 0.0,
                               std::plus{}, [](double p, double q) { return std::min(p, q); });
}

double kl(Cells predicted, Cells recorded) {
  constexpr double kEpsilon = 2.2204e-16;  // The benchmark's, which bounds an empty cell's term.
  return std::transform_reduce(
      predicted.begin(), predicted.end(), recorded.begin(), 0.0, std::plus{},
      [](double p, double q) { return q * std::log(kEpsilon + q / (p + kEpsilon)); });
}

Scores score(Cells map, std::span<const int> fixated, Cells recorded, Cells shuffled) {
  const std::vector<double> predicted = as_density(map);
  return {nss(map, fixated),
          auc(map, fixated),
          shuffled.empty() ? std::nullopt : std::optional(auc(map, fixated, shuffled)),
          cc(map, recorded),
          sim(predicted, recorded),
          kl(predicted, recorded)};
}

void MeanScores::add(const Scores& scores) {
  for (std::size_t i = 0; i < scores.size(); ++i) {
    sums_[i] += scores[i].value_or(0);
    counts_[i] += scores[i] ? 1 : 0;
  }
}

Scores MeanScores::mean() const {
  Scores means;
  for (std::size_t i = 0; i < means.size(); ++i) {
    if (counts_[i] > 0) means[i] = sums_[i] / counts_[i];
  }
  return means;
}

}  // namespace pulvinar::eval
