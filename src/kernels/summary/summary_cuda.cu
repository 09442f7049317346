#include "kernels/cuda/block_reduce.cuh"
#include "kernels/summary/summary_rules.h"

namespace pulvinar::kernels::cuda {
namespace {

constexpr int kSummaryThreads = 512;

/// Calls `work(x, y)` for this thread's share of `size`.
template <class Work>
__device__ void for_own_points(Size size, const Work& work) {
  for (int i = threadIdx.x; i < size.width * size.height; i += kSummaryThreads) {
    work(i % size.width, i / size.width);
  }
}

/// Of `at(i)` around `index`, on an axis of `count`.
template <class At>
__device__ float blurred_at(int index, int count, const At& at) {
  float sum = 0;
#pragma unroll
  for (int tap = 0; tap < summary::kBlurTaps; ++tap) {
    sum +=
        summary::blur_weight(tap) * at(min(max(index + tap - summary::kBlurRadius, 0), count - 1));
  }
  return sum;
}

/// One block per plane.
__global__ void __launch_bounds__(kSummaryThreads)
    smooth_into_grids(Planes<const float> planes, Planes<float> grids) {
  __shared__ float half_blurred[kSummarySide][kSummarySide];
  const ImageView<const float> plane = planes[blockIdx.x];
  const ImageView<float> sharp = grids[2 * blockIdx.x];
  const ImageView<float> smooth = grids[2 * blockIdx.x + 1];
  const Size grid = grids.size;
  for_own_points(grid, [&](int x, int y) {
    const int left = summary::cell_edge(x, grid.width, plane.size.width);
    const int right = summary::cell_edge(x + 1, grid.width, plane.size.width);
    const int top = summary::cell_edge(y, grid.height, plane.size.height);
    const int bottom = summary::cell_edge(y + 1, grid.height, plane.size.height);
    float sum = 0;
    for (int row = top; row < bottom; ++row) {
      for (int column = left; column < right; ++column) sum += plane(column, row);
    }
    sharp(x, y) = summary::cell_mean(sum, (right - left) * (bottom - top));
  });
  __syncthreads();
  for_own_points(grid, [&](int x, int y) {
    half_blurred[y][x] = blurred_at(y, grid.height, [&](int row) { return sharp(x, row); });
  });
  __syncthreads();
  for_own_points(grid, [&](int x, int y) {
    smooth(x, y) = blurred_at(x, grid.width, [&](int column) { return half_blurred[y][column]; });
  });
}

/// One block per frame.
__global__ void __launch_bounds__(kSummaryThreads)
    find_contrasts(Planes<const float> luma, Planes<const float> grids, float* contrasts) {
  using summary::kSurround;
  float strongest = summary::kLargestValue;
  if (summary::has_surrounds(grids.size)) {
    strongest = 0;
    const Size inner{grids.size.width - 2 * kSurround, grids.size.height - 2 * kSurround};
    for_own_points(inner, [&](int x, int y) {
      strongest = fmaxf(
          strongest, summary::feature_at(grids[2 * blockIdx.x + 1], x + kSurround, y + kSurround));
    });
  }
  const Size samples = summary::pattern_samples(luma.size);
  float sum = 0;
  for_own_points(samples,
                 [&](int x, int y) { sum += summary::pattern_at(luma[blockIdx.x], x, y); });
  strongest = block_max<kSummaryThreads>(strongest);
  const float pattern = block_sum<kSummaryThreads>(sum) / max(samples.width * samples.height, 1);
  if (threadIdx.x == 0) contrasts[blockIdx.x] = summary::contrast(strongest, pattern);
}

}  // namespace

void smooth_planes(devices::Queue& queue, Planes<const float> planes, Planes<float> grids) {
  smooth_into_grids<<<planes.count, kSummaryThreads, 0, activate(queue)>>>(planes, grids);
  check_launch("smooth the maps");
}

void measure_contrast(devices::Queue& queue, Planes<const float> luma, Planes<const float> grids,
                      float* contrasts) {
  find_contrasts<<<luma.count, kSummaryThreads, 0, activate(queue)>>>(luma, grids, contrasts);
  check_launch("measure the contrast");
}

}  // namespace pulvinar::kernels::cuda
