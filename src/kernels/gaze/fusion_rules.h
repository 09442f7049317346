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

/// A frame's memory is its appearance, and then whether it starts a shot.
constexpr std::size_t memory_floats(Size grid) {
  return grid.area() + 1;
}

/// The weight of a frame's own appearance and of each earlier one; 0 from before the shot.
using SteadyingWeights = std::array<float, kMostSteadyFrames>;

constexpr SteadyingWeights steadying_weights(const GazeSlot& slot, Size grid) {
  SteadyingWeights weights{static_cast<float>(slot.steady_frames)};
  float total = weights[0];
  const float* later = slot.memory;
  for (int age = 1; age < kMostSteadyFrames; ++age) {
    if (later == nullptr || age >= slot.steady_frames) continue;
    later = later[grid.area()] != 0 ? nullptr : slot.earlier[age - 1];
    if (later != nullptr) total += weights[age] = static_cast<float>(slot.steady_frames - age);
  }
  for (float& weight : weights) weight /= total;
  return weights;
}

constexpr float steadied(const GazeSlot& slot, const SteadyingWeights& weights, int cell) {
  float sum = weights[0] * slot.memory[cell];
  for (int age = 1; age < kMostSteadyFrames; ++age) {
    if (weights[age] > 0) sum += weights[age] * slot.earlier[age - 1][cell];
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

/// Each cell's density of the viewers who rest on the middle. Its mean is their share.
inline std::vector<float> resting_density(const GazeWeights& weights, Size grid) {
  std::vector<float> cells;
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      const float logit = -weights.resting_focus * centre_pull(weights, x, y, grid);
      cells.push_back(std::exp(std::clamp(logit, -kLogitRange, kLogitRange)));
    }
  }
  const double mean = std::accumulate(cells.begin(), cells.end(), 0.0) / std::ssize(cells);
  for (float& cell : cells) cell *= static_cast<float>(weights.resting_share / mean);
  return cells;
}

/// Where a pixel's centre lies among the cells' centres.
constexpr Between among_cells(int pixel, int pixels, int cells) {
  const float scale = static_cast<float>(cells) / static_cast<float>(pixels);
  return {(static_cast<float>(pixel) + 0.5F) * scale - 0.5F, cells};
}

}  // namespace pulvinar::kernels::gaze
