#include "models/regions/map_summary.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

namespace pulvinar::models {
namespace {

/// Cells are a fixed share of the picture, so the result looks the same at any analysis size.
constexpr int kLongerSide = 80;
constexpr int kBlurRadius = 6;
constexpr std::array<float, 2 * kBlurRadius + 1> kBinomial{1,   12,  66,  220, 495, 792, 924,
                                                           792, 495, 220, 66,  12,  1};
constexpr float kBinomialSum = 4096;
constexpr float kLargestValue = 1e30F;

Size grid_size(Size map) {
  const int longer = std::max({map.width, map.height, kLongerSide});
  const auto scaled = [&](int side) {
    return std::max((side * kLongerSide + longer / 2) / longer, 1);
  };
  return {scaled(map.width), scaled(map.height)};
}

/// The pixel at which each cell starts, and then the side's end.
std::vector<int> cell_edges(int pixels, int cells) {
  std::vector<int> edges(cells + 1);
  for (int i = 0; i <= cells; ++i) edges[i] = (i * pixels + cells / 2) / cells;
  return edges;
}

Grid cell_means(ImageView<const float> map) {
  Grid grid(grid_size(map.size));
  const std::vector<int> columns = cell_edges(map.size.width, grid.size.width);
  const std::vector<int> rows = cell_edges(map.size.height, grid.size.height);
  std::vector<float> sums;
  for (int y = 0; y < grid.size.height; ++y) {
    sums.assign(map.size.width, 0);
    for (int row = rows[y]; row < rows[y + 1]; ++row) {
      std::transform(sums.begin(), sums.end(), map.row(row), sums.begin(), std::plus());
    }
    for (int x = 0; x < grid.size.width; ++x) {
      const float sum =
          std::accumulate(sums.begin() + columns[x], sums.begin() + columns[x + 1], 0.0F);
      const int pixels = (columns[x + 1] - columns[x]) * (rows[y + 1] - rows[y]);
      // A NaN must not get in, as the gain would remember it.
      grid.view()(x, y) = sum > 0 ? std::min(sum / static_cast<float>(pixels), kLargestValue) : 0;
    }
  }
  return grid;
}

void add_tap(const float* source, int tap, int count, float* sums) {
  for (int x = 0; x < count; ++x) sums[x] += source[x] * (kBinomial[tap] / kBinomialSum);
}

/// Close to a Gaussian of sigma 1.7 cells, with the edge cells repeated.
Grid blurred(const Grid& grid) {
  const auto [width, height] = grid.size;
  Grid result(grid.size);
  for (int y = 0; y < height; ++y) {
    std::array<float, kLongerSide + 2 * kBlurRadius> padded{};
    float* row = padded.data() + kBlurRadius;
    for (int tap = 0; tap < std::ssize(kBinomial); ++tap) {
      add_tap(grid.view().row(std::clamp(y + tap - kBlurRadius, 0, height - 1)), tap, width, row);
    }
    std::fill_n(padded.data(), kBlurRadius, row[0]);
    std::fill_n(row + width, kBlurRadius, row[width - 1]);
    for (int tap = 0; tap < std::ssize(kBinomial); ++tap) {
      add_tap(padded.data() + tap, tap, width, result.view().row(y));
    }
  }
  return result;
}

/// Where the greatest cell's parabola peaks, as a share of the side. `step` leads to the next cell.
float refine(const float* greatest, int cell, int cells, int step) {
  float offset = 0;
  if (cell > 0 && cell < cells - 1) {
    const float before = *greatest - greatest[-step];
    const float after = *greatest - greatest[step];
    if (before + after > 0) offset = (before - after) / (2 * (before + after));
  }
  return (static_cast<float>(cell) + 0.5F + offset) / static_cast<float>(cells);
}

/// Estimates the noise level. Real motion also raises the median, but is smooth, so the median is
/// capped by what the high frequencies that the blur removed can explain.
float noise(const Grid& sharp, const Grid& smooth) {
  constexpr std::size_t kSampleStep = 7;
  constexpr float kMediansPerGrain = 4;
  std::vector<float> samples;
  float grain = 0;
  for (std::size_t i = 0; i < smooth.cells.size(); i += kSampleStep) {
    samples.push_back(smooth.cells[i]);
    grain += std::abs(sharp.cells[i] - smooth.cells[i]);
  }
  const auto median = samples.begin() + std::ssize(samples) / 2;
  std::nth_element(samples.begin(), median, samples.end());
  return std::min(*median, kMediansPerGrain * grain / static_cast<float>(samples.size()));
}

}  // namespace

Grid smoothed(ImageView<const float> plane) {
  return blurred(cell_means(plane));
}

MapSummary summarize_map(ImageView<const float> map, Size picture) {
  const Grid sharp = cell_means(map);
  MapSummary summary;
  summary.smooth = blurred(sharp);
  const auto [width, height] = summary.smooth.size;
  const float* greatest = &*std::ranges::max_element(summary.smooth.cells);
  const int index = static_cast<int>(greatest - summary.smooth.cells.data());
  summary.level = *greatest;
  summary.noise = noise(sharp, summary.smooth);
  const Point share = summary.level > 0 ? Point{refine(greatest, index % width, width, 1),
                                                refine(greatest, index / width, height, width)}
                                        : Point{0.5F, 0.5F};
  summary.peak = {share.x * static_cast<float>(picture.width),
                  share.y * static_cast<float>(picture.height)};
  return summary;
}

}  // namespace pulvinar::models
