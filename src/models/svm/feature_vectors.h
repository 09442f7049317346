#pragma once

#include <span>
#include <vector>

namespace pulvinar::models {

struct FeatureVectors {
  int length = 0;
  std::vector<float> values;  ///< One vector after the other.
  std::vector<int> labels;    ///< One for each vector.
};

/// Where each vector of `values` starts.
std::vector<const float*> rows_of(std::span<const float> values, int length);

/// Replaces infinities with the largest floats, and NaN with zero.
void make_finite(std::span<float> values);

/// Gives each feature a mean of 0 and a variance of 1.
struct ZScores {
  /// No score is further from zero, so that no one feature can outweigh all the others.
  static constexpr float kLimit = 30;

  std::vector<float> mean;
  std::vector<float> scale;  ///< One over the standard deviation.

  static ZScores fit(std::span<const float> values, int length);

  /// Takes whole vectors, of any values.
  void apply(std::span<float> values) const;
};

}  // namespace pulvinar::models
