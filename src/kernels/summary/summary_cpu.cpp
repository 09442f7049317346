#include <functional>
#include <numeric>
#include <vector>

#include "kernels/cpu/parallel.h"
#include "kernels/summary/summary_rules.h"

namespace pulvinar::kernels::cpu {
namespace {

using summary::kBlurRadius;

void average_cells(ImageView<const float> plane, ImageView<float> cells) {
  const auto [width, height] = cells.size;
  std::array<int, kSummarySide + 1> columns{};
  for (int x = 0; x <= width; ++x) columns[x] = summary::cell_edge(x, width, plane.size.width);
  std::vector<float> sums;
  for (int y = 0; y < height; ++y) {
    const int top = summary::cell_edge(y, height, plane.size.height);
    const int bottom = summary::cell_edge(y + 1, height, plane.size.height);
    sums.assign(plane.size.width, 0);
    for (int row = top; row < bottom; ++row) {
      std::transform(sums.begin(), sums.end(), plane.row(row), sums.begin(), std::plus());
    }
    for (int x = 0; x < width; ++x) {
      const float sum =
          std::accumulate(sums.begin() + columns[x], sums.begin() + columns[x + 1], 0.0F);
      cells(x, y) = summary::cell_mean(sum, (columns[x + 1] - columns[x]) * (bottom - top));
    }
  }
}

void add_tap(const float* source, int tap, int count, float* sums) {
  const float weight = summary::blur_weight(tap);
  for (int x = 0; x < count; ++x) sums[x] += source[x] * weight;
}

void blur_cells(ImageView<const float> sharp, ImageView<float> smooth) {
  const auto [width, height] = sharp.size;
  for (int y = 0; y < height; ++y) {
    std::array<float, kSummarySide + 2 * kBlurRadius> padded{};
    float* row = padded.data() + kBlurRadius;
    for (int tap = 0; tap < summary::kBlurTaps; ++tap) {
      add_tap(sharp.row(std::clamp(y + tap - kBlurRadius, 0, height - 1)), tap, width, row);
    }
    std::fill_n(padded.data(), kBlurRadius, row[0]);
    std::fill_n(row + width, kBlurRadius, row[width - 1]);
    std::fill_n(smooth.row(y), width, 0.0F);
    for (int tap = 0; tap < summary::kBlurTaps; ++tap) {
      add_tap(padded.data() + tap, tap, width, smooth.row(y));
    }
  }
}

float strongest_feature(ImageView<const float> cells) {
  using summary::kSurround;
  if (!summary::has_surrounds(cells.size)) return summary::kLargestValue;
  float strongest = 0;
  for (int y = kSurround; y < cells.size.height - kSurround; ++y) {
    for (int x = kSurround; x < cells.size.width - kSurround; ++x) {
      strongest = std::max(strongest, summary::feature_at(cells, x, y));
    }
  }
  return strongest;
}

float mean_pattern(ImageView<const float> luma) {
  const Size samples = summary::pattern_samples(luma.size);
  double sum = 0;
  for (int y = 0; y < samples.height; ++y) {
    for (int x = 0; x < samples.width; ++x) sum += summary::pattern_at(luma, x, y);
  }
  return static_cast<float>(sum / std::max(samples.width * samples.height, 1));
}

}  // namespace

void smooth_plane(ImageView<const float> plane, ImageView<float> sharp, ImageView<float> smooth) {
  average_cells(plane, sharp);
  blur_cells(sharp, smooth);
}

void smooth_planes(devices::Queue& /*queue*/, Planes<const float> planes, Planes<float> grids) {
  for_each_index(planes.count, planes.size.area(),
                 [&](int i) { smooth_plane(planes[i], grids[2 * i], grids[2 * i + 1]); });
}

void measure_contrast(devices::Queue& /*queue*/, Planes<const float> luma,
                      Planes<const float> grids, float* contrasts) {
  for (int i = 0; i < luma.count; ++i) {
    contrasts[i] = summary::contrast(strongest_feature(grids[2 * i + 1]), mean_pattern(luma[i]));
  }
}

}  // namespace pulvinar::kernels::cpu
