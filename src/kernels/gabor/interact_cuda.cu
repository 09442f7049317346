#include "kernels/gabor/features_cuda.cuh"
#include "kernels/sampling.h"

namespace pulvinar::kernels::cuda {
namespace {

using gabor::kCoarseFilters;
using gabor::kFilters;
using gabor::kOrientations;

constexpr int kInteractWarps = kFeatureTileHeight / 2;
constexpr int kInteractThreads = kWarp * kInteractWarps;

// The coarse samples that a tile is interpolated from: two before it and three after.
constexpr int kCoarseColumns = kFeatureTileWidth / 2 + 5;
constexpr int kCoarseRows = kFeatureTileHeight / 2 + 5;

__device__ float response_energy(const float2& response) {
  const float2 value = __ldg(&response);
  return value.x * value.x + value.y * value.y;
}

/// Halfway from `at[0]` to `at[step]`.
__device__ float to_half(const float* at, int step) {
  return gabor::kToHalfNear * (at[0] + at[step]) +
         gabor::kToHalfMiddle * (at[-step] + at[2 * step]) +
         gabor::kToHalfFar * (at[-2 * step] + at[3 * step]);
}

/// The coarse energies around a tile, at half size across and a quarter down.
using CoarseTile = float[kCoarseFilters][kCoarseRows][2 * kCoarseColumns];

__device__ void load_coarse_tile(Planes<const float2> coarse, CoarseTile& tile) {
  const int thread = threadIdx.y * kWarp + threadIdx.x;
  // A thread keeps its place and goes through six filters, so that it wraps its indices once.
  constexpr int kPlaces = kCoarseRows * kCoarseColumns;
  for (int i = thread; i < kPlaces * kCoarseFilters / kOrientations; i += kInteractThreads) {
    const int row = i % kPlaces / kCoarseColumns;
    const int column = i % kCoarseColumns;
    const int x = wrap_index(blockIdx.x * kFeatureTileWidth / 2 + column - 2, coarse.size.width);
    const int y = wrap_index(blockIdx.y * kFeatureTileHeight / 2 + row - 2, coarse.size.height);
#pragma unroll
    for (int orientation = 0; orientation < kOrientations; ++orientation) {
      const int filter = i / kPlaces * kOrientations + orientation;
      tile[filter][row][2 * column] = response_energy(coarse[filter](x, y));
    }
  }
  __syncthreads();
  constexpr int kGaps = kFeatureTileWidth / 2;
  for (int i = thread; i < kCoarseFilters * kCoarseRows * kGaps; i += kInteractThreads) {
    float* at = &tile[0][0][0] + i / kGaps * 2 * kCoarseColumns + 2 * (i % kGaps + 2);
    at[1] = to_half(at, 2);
  }
  __syncthreads();
}

__device__ float interacted(const float (&energy)[kFilters], int filter) {
  const int band = filter / kOrientations;
  const float* ring = energy + band * kOrientations;
  const float neighbours =
      ring[(filter + kOrientations - 1) % kOrientations] + ring[(filter + 1) % kOrientations];
  const float coarser = band > 0 ? energy[filter - kOrientations] : 0;
  const float finer = band + 1 < gabor::kBands ? energy[filter + kOrientations] : 0;
  return fmaxf(0, energy[filter] - gabor::inhibition(band) * neighbours +
                      gabor::kExcitation * (coarser + finer));
}

/// One block per tile. A thread has all the filters of two pixels, one above the other.
__global__ void __launch_bounds__(kInteractThreads)
    interact_in_tiles(Planes<const float2> coarse, Planes<const float2> fine,
                      Planes<float> features, Planes<TileSummary> summaries) {
  __shared__ CoarseTile tile;
  __shared__ TileSummary of_warp[kFilters][kInteractWarps];
  const int frame = blockIdx.z;
  load_coarse_tile(coarse.slice(frame * kCoarseFilters, kCoarseFilters), tile);

  const int x = thread_column();
  const int y = 2 * thread_row();
  const bool inside = x < features.size.width && y < features.size.height;
  float upper[kFilters] = {};
  float lower[kFilters] = {};
  if (inside) {
#pragma unroll
    for (int i = 0; i < kOrientations; ++i) {
      upper[kCoarseFilters + i] = response_energy(fine[frame * kOrientations + i](x, y));
      lower[kCoarseFilters + i] = response_energy(fine[frame * kOrientations + i](x, y + 1));
    }
#pragma unroll
    for (int filter = 0; filter < kCoarseFilters; ++filter) {
      const float* at = &tile[filter][threadIdx.y + 2][threadIdx.x + 4];
      upper[filter] = *at;
      lower[filter] = to_half(at, 2 * kCoarseColumns);
    }
  }

#pragma unroll
  for (int filter = 0; filter < kFilters; ++filter) {
    const float above = interacted(upper, filter);
    const float below = interacted(lower, filter);
    if (inside) {
      features[frame * kFilters + filter](x, y) = above;
      features[frame * kFilters + filter](x, y + 1) = below;
    }
    const TileSummary summary{warp_max(fmaxf(above, below)), warp_sum(above + below)};
    if (threadIdx.x == 0) of_warp[filter][threadIdx.y] = summary;
  }
  __syncthreads();

  if (const int filter = threadIdx.x; threadIdx.y == 0 && filter < kFilters) {
    TileSummary total{};
    for (const TileSummary& part : of_warp[filter]) {
      total = {fmaxf(total.maximum, part.maximum), total.sum + part.sum};
    }
    summaries[frame * kFilters + filter](blockIdx.x, blockIdx.y) = total;
  }
}

}  // namespace

void interact(cudaStream_t stream, const GaborResponses& responses, const FeatureMaps& features) {
  const int frames = features.values.count / kFilters;
  interact_in_tiles<<<tiles(features.values.size, kFeatureTileWidth, kFeatureTileHeight, frames),
                      dim3(kWarp, kInteractWarps), 0, stream>>>(
      responses.coarse, responses.fine, features.values, features.summaries);
}

}  // namespace pulvinar::kernels::cuda
