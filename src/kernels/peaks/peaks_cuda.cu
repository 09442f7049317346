#include "kernels/cuda/launch.cuh"
#include "kernels/peaks/peaks.h"

// Peaks are listed in any order. No two keys are equal, so the sorted result is always the same.
namespace pulvinar::kernels::cuda {
namespace {

constexpr int kSelectThreads = 1024;

/// One thread per pixel.
__global__ void list_peaks(Planes<const float> planes, PeakSearch search,
                           Planes<std::uint64_t> keys, int* counts) {
  const ImageView<const float> plane = planes[blockIdx.z];
  const int x = thread_column() + search.margin;
  const int y = thread_row() + search.margin;
  if (x >= plane.size.width - search.margin || y >= plane.size.height - search.margin) return;
  if (plane(x, y) <= search.least || !is_peak(&plane(x, y), plane.stride, search.least)) return;
  keys[blockIdx.z].data[atomicAdd(counts + blockIdx.z, 1)] =
      peak_key(plane(x, y), y * plane.size.width + x);
}

/// A value that exactly `wanted` of the keys reach. The whole block finds it, a byte at a time.
__device__ std::uint64_t find_cutoff(const std::uint64_t* keys, int count, int wanted) {
  __shared__ int histogram[256];
  std::uint64_t cutoff = 0;
  for (int shift = 56; shift >= 0; shift -= 8) {
    __syncthreads();
    if (threadIdx.x < 256) histogram[threadIdx.x] = 0;
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += kSelectThreads) {
      const std::uint64_t digit = (keys[i] ^ cutoff) >> shift;
      if (digit < 256) atomicAdd(&histogram[digit], 1);
    }
    __syncthreads();
    int digit = 255;
    for (; histogram[digit] < wanted; --digit) wanted -= histogram[digit];
    cutoff |= static_cast<std::uint64_t>(digit) << shift;
    if (histogram[digit] == wanted) break;
  }
  return cutoff;
}

/// One block per plane. A key's place in the result is the number of greater ones.
__global__ void __launch_bounds__(kSelectThreads)
    select_peaks(Planes<const float> planes, Planes<const std::uint64_t> all_keys,
                 const int* counts, ImageView<Peak> peaks) {
  __shared__ std::uint64_t chosen[PeakSearch::kMostPeaks];
  __shared__ int found;
  const std::uint64_t* keys = all_keys[blockIdx.x].data;
  const int count = counts[blockIdx.x];
  const int wanted = peaks.size.width;
  if (threadIdx.x == 0) found = 0;
  const std::uint64_t cutoff = count > wanted ? find_cutoff(keys, count, wanted) : 0;
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += kSelectThreads) {
    if (keys[i] >= cutoff) chosen[atomicAdd(&found, 1)] = keys[i];
  }
  __syncthreads();
  for (int i = threadIdx.x; i < wanted; i += kSelectThreads) {
    if (i >= found) {
      peaks(i, blockIdx.x) = {};
      continue;
    }
    int place = 0;
    for (int other = 0; other < found; ++other) place += chosen[other] > chosen[i];
    peaks(place, blockIdx.x) = peak_of_key(planes[blockIdx.x], chosen[i]);
  }
}

}  // namespace

void pick_peaks(Workspace space, Planes<const float> planes, PeakSearch search,
                ImageView<Peak> peaks) {
  constexpr int kRows = 8;
  cudaStream_t stream = activate(space.queue);
  // No two peaks touch.
  const auto keys = space.take<std::uint64_t>(planes.size.decimated(2), planes.count);
  const auto counts = space.take<int>({1, 1}, planes.count);
  check(cudaMemsetAsync(counts.data(), 0, counts.bytes(), stream), "count peaks");
  list_peaks<<<tiles(planes.size, kWarp, kRows, planes.count), dim3(kWarp, kRows), 0, stream>>>(
      planes, search, keys.view(), counts.data());
  select_peaks<<<planes.count, kSelectThreads, 0, stream>>>(planes, keys.view(), counts.data(),
                                                            peaks);
  check_launch("pick peaks");
}

}  // namespace pulvinar::kernels::cuda
