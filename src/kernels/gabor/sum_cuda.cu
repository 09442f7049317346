#include <cuda_pipeline_primitives.h>

#include "kernels/gabor/features_cuda.cuh"
#include "kernels/sampling.h"

namespace pulvinar::kernels::cuda {
namespace {

using gabor::kFilters;

__device__ float to_full(float far_before, float before, float after, float far_after) {
  return gabor::kToFullNear * (before + after) + gabor::kToFullFar * (far_before + far_after);
}

/// For an index at most one period out.
__device__ int wrap_near(int index, int length) {
  return index < 0 ? index + length : index >= length ? index - length : index;
}

/// The largest of the eight full-size values around a sample.
__device__ float largest_around(ImageView<const float> feature, int x, int y) {
  float left[5];
  float middle[5];
  float right[5];
#pragma unroll
  for (int i = 0; i < 5; ++i) {
    const float* row = feature.row(wrap_near(y + i - 2, feature.size.height));
    const auto at = [&](int offset) { return row[wrap_near(x + offset, feature.size.width)]; };
    left[i] = to_full(at(-2), at(-1), at(0), at(1));
    middle[i] = at(0);
    right[i] = to_full(at(-1), at(0), at(1), at(2));
  }
  const auto largest = [](const float(&column)[5]) {
    return fmaxf(column[2], fmaxf(to_full(column[0], column[1], column[2], column[3]),
                                  to_full(column[1], column[2], column[3], column[4])));
  };
  return fmaxf(largest(left), fmaxf(largest(middle), largest(right)));
}

constexpr int kSearchThreads = kFeatureTileWidth * kFeatureTileHeight;

/// Every thread gets the result. Blocks have a warp for each row of a tile.
__device__ TileSummary summarise_block(TileSummary own) {
  __shared__ TileSummary of_warp[kFeatureTileHeight];
  own = {warp_max(own.maximum), warp_sum(own.sum)};
  __syncthreads();
  if (threadIdx.x == 0) of_warp[threadIdx.y] = own;
  __syncthreads();
  TileSummary total{};
  for (const TileSummary& part : of_warp) {
    total = {fmaxf(total.maximum, part.maximum), total.sum + part.sum};
  }
  return total;
}

/// One block per feature map. It searches the few tiles that can hold the maximum, one thread per
/// sample.
__global__ void __launch_bounds__(kSearchThreads)
    normalise(Planes<const float> features, Planes<const TileSummary> summaries,
              gabor::Normalisation* normalisations) {
  const ImageView<const float> feature = features[blockIdx.x];
  const TileSummary* of_tile = summaries[blockIdx.x].data;
  const int tile_count = summaries.size.width * summaries.size.height;
  TileSummary own{};
  for (int tile = threadIdx.y * kWarp + threadIdx.x; tile < tile_count; tile += kSearchThreads) {
    own = {fmaxf(own.maximum, of_tile[tile].maximum), own.sum + of_tile[tile].sum};
  }
  const TileSummary sampled = summarise_block(own);

  const float least = gabor::kPeakShare * sampled.maximum;
  float maximum = sampled.maximum;
  for (int first = 0; first < tile_count; first += kWarp) {
    const int mine = first + threadIdx.x;
    unsigned candidates = __ballot_sync(~0U, mine < tile_count && of_tile[mine].maximum > least);
    for (; candidates != 0; candidates &= candidates - 1) {
      const int tile = first + __ffs(candidates) - 1;
      const int x = tile % summaries.size.width * kFeatureTileWidth + threadIdx.x;
      const int y = tile / summaries.size.width * kFeatureTileHeight + threadIdx.y;
      if (x < feature.size.width && y < feature.size.height && feature(x, y) > least) {
        maximum = fmaxf(maximum, largest_around(feature, x, y));
      }
    }
  }
  maximum = summarise_block({maximum, 0}).maximum;
  if (threadIdx.x == 0 && threadIdx.y == 0) {
    const float mean = sampled.sum / static_cast<float>(feature.size.area());
    normalisations[blockIdx.x] = gabor::normalisation(maximum, mean);
  }
}

constexpr int kSumRows = 4;  // A thread has this many samples of one column: 2 x 8 pixels.
constexpr int kSumWarps = kFeatureTileHeight / kSumRows;

/// One bit for each feature map that can pass its threshold in this block's tile.
__device__ unsigned active_filters(Planes<const TileSummary> summaries,
                                   const gabor::Normalisation* normalisations) {
  const int filter = threadIdx.x;
  bool active = false;
  if (filter < kFilters) {
    float largest = 0;
#pragma unroll
    for (int i = 0; i < 9; ++i) {
      const int x = wrap_near(blockIdx.x + i % 3 - 1, summaries.size.width);
      const int y = wrap_near(blockIdx.y + i / 3 - 1, summaries.size.height);
      largest = fmaxf(largest, summaries[filter](x, y).maximum);
    }
    active = gabor::kOvershoot * largest > normalisations[filter].threshold;
  }
  return __ballot_sync(~0U, active);
}

constexpr int kSumThreads = kWarp * kSumWarps;
constexpr int kMapsPerFetch =
    4;  // Maps that are fetched at once, which hides the memory's latency.

// A tile and its halo, in runs of two samples: one run to either side, a row above and two below.
constexpr int kStagedWidth = kFeatureTileWidth + 4;
constexpr int kStagedHeight = kFeatureTileHeight + 3;
constexpr int kRuns = kStagedWidth / 2 * kStagedHeight;
constexpr int kRunsEach = ceil_div(kRuns, kSumThreads);

/// Adds one map to a thread's pixels. `corner` is the sample above and to the left of its first.
__device__ void add_feature(const float* corner, gabor::Normalisation normalisation,
                            float (&sums)[2 * kSumRows][2]) {
  float wide[kSumRows + 3][2];
#pragma unroll
  for (int i = 0; i < kSumRows + 3; ++i) {
    const float* at = corner + i * kStagedWidth;
    wide[i][0] = at[1];
    wide[i][1] = to_full(at[0], at[1], at[2], at[3]);
  }
#pragma unroll
  for (int i = 0; i < 2 * kSumRows; ++i) {
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      const auto at = [&](int row) { return wide[i / 2 + row][side]; };
      const float value = i % 2 == 0 ? at(1) : to_full(at(0), at(1), at(2), at(3));
      sums[i][side] += normalisation.gain * fmaxf(value - normalisation.threshold, 0);
    }
  }
}

/// One block per tile.
__global__ void __launch_bounds__(kSumThreads)
    sum_features(Planes<const float> features, Planes<const TileSummary> summaries,
                 const gabor::Normalisation* normalisations, Planes<float> maps) {
  __shared__ __align__(8) float staged[kMapsPerFetch][kStagedHeight * kStagedWidth];
  const int first = blockIdx.z * kFilters;
  const int thread = threadIdx.y * kWarp + threadIdx.x;
  int sources[kRunsEach];
#pragma unroll
  for (int i = 0; i < kRunsEach; ++i) {
    const int sample = 2 * (i * kSumThreads + thread);
    const int x = blockIdx.x * kFeatureTileWidth + sample % kStagedWidth - 2;
    const int y = blockIdx.y * kFeatureTileHeight + sample / kStagedWidth - 1;
    sources[i] = wrap_index(y, features.size.height) * features.size.width +
                 wrap_index(x, features.size.width);
  }

  float sums[2 * kSumRows][2] = {};
  unsigned filters = active_filters(summaries.slice(first, kFilters), normalisations + first);
  while (filters != 0) {
    unsigned fetched = filters;
    for (int slot = 0; slot < kMapsPerFetch && fetched != 0; ++slot, fetched &= fetched - 1) {
      const float* feature = features[first + __ffs(fetched) - 1].data;
#pragma unroll
      for (int i = 0; i < kRunsEach; ++i) {
        const int run = i * kSumThreads + thread;
        if (run < kRuns) __pipeline_memcpy_async(&staged[slot][2 * run], feature + sources[i], 8);
      }
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    for (int slot = 0; filters != fetched; ++slot, filters &= filters - 1) {
      add_feature(&staged[slot][threadIdx.y * kSumRows * kStagedWidth + threadIdx.x + 1],
                  normalisations[first + __ffs(filters) - 1], sums);
    }
    __syncthreads();
  }

  const ImageView<float> map = maps[blockIdx.z];
  const int x = 2 * thread_column();
#pragma unroll
  for (int i = 0; i < 2 * kSumRows; ++i) {
    const int y = 2 * kSumRows * thread_row() + i;
    if (y < map.size.height && x < map.size.width) map(x, y) = sums[i][0];
    if (y < map.size.height && x + 1 < map.size.width) map(x + 1, y) = sums[i][1];
  }
}

}  // namespace

void normalise_and_sum(cudaStream_t stream, const FeatureMaps& features, Planes<float> maps) {
  normalise<<<features.values.count, dim3(kFeatureTileWidth, kFeatureTileHeight), 0, stream>>>(
      features.values, features.summaries, features.normalisations);
  sum_features<<<tiles(features.values.size, kFeatureTileWidth, kFeatureTileHeight, maps.count),
                 dim3(kWarp, kSumWarps), 0, stream>>>(features.values, features.summaries,
                                                      features.normalisations, maps);
}

}  // namespace pulvinar::kernels::cuda
