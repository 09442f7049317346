#include "models/regions/map_summary.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "kernels/summary/summary.h"

namespace pulvinar::models {
namespace {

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
float noise(const float* sharp, const Grid& smooth) {
  constexpr std::size_t kSampleStep = 7;
  constexpr float kMediansPerGrain = 4;
  std::vector<float> samples;
  float grain = 0;
  for (std::size_t i = 0; i < smooth.cells.size(); i += kSampleStep) {
    samples.push_back(smooth.cells[i]);
    grain += std::abs(sharp[i] - smooth.cells[i]);
  }
  const auto median = samples.begin() + std::ssize(samples) / 2;
  std::nth_element(samples.begin(), median, samples.end());
  return std::min(*median, kMediansPerGrain * grain / static_cast<float>(samples.size()));
}

}  // namespace

Grid smoothed(ImageView<const float> plane) {
  Grid sharp(kernels::summary_grid(plane.size));
  Grid smooth(sharp.size);
  kernels::cpu::smooth_plane(plane, sharp.view(), smooth.view());
  return smooth;
}

MapSummary summarize_map(ImageView<const float> map, Size picture) {
  const Size size = kernels::summary_grid(map.size);
  std::vector<float> cells(2 * size.area());
  const Planes<float> grids{cells.data(), size, 2};
  kernels::cpu::smooth_plane(map, grids[0], grids[1]);
  return summarize_grids(grids, picture);
}

MapSummary summarize_grids(Planes<const float> grids, Size picture) {
  MapSummary summary;
  summary.smooth.size = grids.size;
  summary.smooth.cells.assign(grids[1].data, grids[1].data + grids.size.area());
  const auto [width, height] = summary.smooth.size;
  // A search for an equal cell would find none if the maximum were NaN.
  const auto is_lower = [top = maximum(summary.smooth)](float cell) { return cell < top; };
  const float* greatest = &*std::ranges::find_if_not(summary.smooth.cells, is_lower);
  const int index = static_cast<int>(greatest - summary.smooth.cells.data());
  summary.level = *greatest;
  summary.noise = noise(grids[0].data, summary.smooth);
  const Point share = summary.level > 0 ? Point{refine(greatest, index % width, width, 1),
                                                refine(greatest, index / width, height, width)}
                                        : Point{0.5F, 0.5F};
  summary.peak = {share.x * static_cast<float>(picture.width),
                  share.y * static_cast<float>(picture.height)};
  return summary;
}

}  // namespace pulvinar::models
