#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include "kernels/gaze/gaze_fuser.h"
#include "kernels/sampling.h"

/// What the back ends of the gaze fuser share.
namespace pulvinar::kernels::gaze {

inline constexpr int kBlurRadius = 6;
inline constexpr double kBlurSigma = 2;

/// The weight of a frame's own appearance and of each earlier one; 0 from before the shot.
using SteadyingWeights = std::array<float, kMostSteadyFrames>;

constexpr SteadyingWeights steadying_weights(const GazeMemory& memory, int steady_frames,
                                             Size grid) {
  SteadyingWeights weights{static_cast<float>(steady_frames)};
  float total = weights[0];
  const float* later = memory.own;
  for (int age = 1; age < kMostSteadyFrames; ++age) {
    if (later == nullptr || age >= steady_frames) continue;
    later = later[grid.area()] != 0 ? nullptr : memory.earlier[age - 1];
    if (later != nullptr) total += weights[age] = static_cast<float>(steady_frames - age);
  }
  for (float& weight : weights) weight /= total;
  return weights;
}

constexpr float steadied(const GazeMemory& memory, const SteadyingWeights& weights, int cell) {
  float sum = weights[0] * memory.own[cell];
  for (int age = 1; age < kMostSteadyFrames; ++age) {
    if (weights[age] > 0) sum += weights[age] * memory.earlier[age - 1][cell];
  }
  return sum;
}

constexpr float centre_pull(const GazeWeights& weights, int column, int row, Size grid) {
  const float x = static_cast<float>(2 * column + 1) / static_cast<float>(grid.width) - 1;
  const float y =
      static_cast<float>(2 * row + 1) / static_cast<float>(grid.height) - 1 - weights.centre_height;
  return weights.pull_across * x * x + weights.pull_down * y * y;
}

/// Cells this far below the highest logit all count alike, which keeps subnormal numbers out.
inline constexpr float kLogitRange = 30;

/// Each cell's density of the gaze that stays near the centre. Its mean is that gaze's share.
inline std::vector<float> centre_density(const GazeWeights& weights, Size grid) {
  std::vector<float> cells;
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      const float logit = -weights.centre_sharpness * centre_pull(weights, x, y, grid);
      cells.push_back(std::exp(std::clamp(logit, -kLogitRange, kLogitRange)));
    }
  }
  const double mean = std::accumulate(cells.begin(), cells.end(), 0.0) / std::ssize(cells);
  for (float& cell : cells) cell *= static_cast<float>(weights.centre_share / mean);
  return cells;
}

/// Where a pixel's centre lies among the cells' centres.
constexpr Between among_cells(int pixel, int pixels, int cells) {
  const float scale = static_cast<float>(cells) / static_cast<float>(pixels);
  return {(static_cast<float>(pixel) + 0.5F) * scale - 0.5F, cells};
}

}  // namespace pulvinar::kernels::gaze
