#include "models/svm/feature_vectors.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pulvinar::models {

std::vector<const float*> rows_of(std::span<const float> values, int length) {
  std::vector<const float*> rows(values.size() / length);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = &values[i * length];
  return rows;
}

void make_finite(std::span<float> values) {
  constexpr float kLargestFloat = std::numeric_limits<float>::max();
  int faults = 0;  // Counting vectorises, and replacing does not.
  for (const float value : values) faults |= static_cast<int>(!(std::abs(value) <= kLargestFloat));
  if (faults == 0) return;
  for (float& value : values) {
    value = std::isnan(value) ? 0 : std::clamp(value, -kLargestFloat, kLargestFloat);
  }
}

ZScores ZScores::fit(std::span<const float> values, int length) {
  const std::vector<const float*> rows = rows_of(values, length);
  const auto count = static_cast<double>(rows.size());
  std::vector<double> means(length);
  std::vector<double> squares(length);
  for (const float* row : rows) {
    for (int i = 0; i < length; ++i) means[i] += row[i];
  }
  for (double& mean : means) mean /= count;
  for (const float* row : rows) {
    for (int i = 0; i < length; ++i) squares[i] += (row[i] - means[i]) * (row[i] - means[i]);
  }

  ZScores scores{{means.begin(), means.end()}, std::vector<float>(length)};
  for (int i = 0; i < length; ++i) {
    // A feature that varies by rounding alone is not blown up, and yet counts if it ever changes.
    constexpr double kRounding = 1e-4;
    constexpr double kLeastDeviation = 1e-20;
    const double deviation = std::sqrt(squares[i] / count);
    scores.scale[i] = static_cast<float>(
        1 / std::max({deviation, kRounding * std::abs(means[i]), kLeastDeviation}));
  }
  return scores;
}

void ZScores::apply(std::span<float> values) const {
  make_finite(values);
  const std::size_t length = mean.size();
  for (std::size_t first = 0; first < values.size(); first += length) {
    for (std::size_t i = 0; i < length; ++i) {
      const float score = (values[first + i] - mean[i]) * scale[i];
      values[first + i] = std::isnan(score) ? 0 : std::clamp(score, -kLimit, kLimit);
    }
  }
}

}  // namespace pulvinar::models
