#include "kernels/motion/camera_cuda.cuh"

namespace pulvinar::kernels::cuda {
namespace {

using camera::kTerms;

constexpr int kCameraThreads = 256;
constexpr int kCameraWarps = kCameraThreads / kWarp;
constexpr int kSamplesPerThread = camera::kMostSamples / kCameraThreads;

/// Maps floats to unsigned integers in the same order.
__device__ unsigned order_of(float value) {
  const unsigned bits = __float_as_uint(value);
  return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
}

__device__ float float_of_order(unsigned order) {
  return __uint_as_float(order >> 31 != 0 ? order & ~(1U << 31) : ~order);
}

/// The middle of the block's first `count` values, found a byte at a time from histograms. Value
/// `i` of a thread is number `i * kCameraThreads + threadIdx.x`. Every thread gets the result.
__device__ float block_median(const float (&values)[kSamplesPerThread], int count) {
  static_assert(kCameraThreads == 256, "a thread a bin");
  __shared__ int bins[kCameraThreads];
  __shared__ int of_warp[kCameraWarps];
  __shared__ int2 found;  // The byte, and how many values lie in lower bins.
  const int lane = threadIdx.x % kWarp;
  unsigned prefix = 0;
  int rank = count / 2;
  for (int shift = 24; shift >= 0; shift -= 8) {
    bins[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < kSamplesPerThread; ++i) {
      const unsigned high = order_of(values[i]) >> shift;
      if (i * kCameraThreads + threadIdx.x < count && high >> 8 == prefix)
        atomicAdd(&bins[high % 256], 1);
    }
    __syncthreads();
    const int own = bins[threadIdx.x];
    int through = own;
    for (int step = 1; step < kWarp; step *= 2) {
      const int earlier = __shfl_up_sync(~0U, through, step);
      if (lane >= step) through += earlier;
    }
    if (lane == kWarp - 1) of_warp[threadIdx.x / kWarp] = through;
    __syncthreads();
    for (int warp = 0; warp < threadIdx.x / kWarp; ++warp) through += of_warp[warp];
    if (through - own <= rank && rank < through) found = make_int2(threadIdx.x, through - own);
    __syncthreads();
    prefix = prefix << 8 | found.x;
    rank -= found.y;
  }
  return float_of_order(prefix);
}

/// Every thread gets the totals.
__device__ camera::Sums block_sums(camera::Sums sums) {
  __shared__ float of_warp[camera::kSums][kCameraWarps];
  __shared__ float totals[camera::kSums];
#pragma unroll
  for (int i = 0; i < camera::kSums; ++i) {
    const float sum = warp_sum(sums[i]);
    if (threadIdx.x % kWarp == 0) of_warp[i][threadIdx.x / kWarp] = sum;
  }
  __syncthreads();
  if (threadIdx.x < camera::kSums) {
    float total = 0;
    for (const float part : of_warp[threadIdx.x]) total += part;
    totals[threadIdx.x] = total;
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < camera::kSums; ++i) sums[i] = totals[i];
  return sums;
}

/// One block per field. Each thread keeps a few samples in registers through all the passes.
__global__ void __launch_bounds__(kCameraThreads)
    fit_camera(Planes<const float> flow, camera::Samples samples, camera::Motion* motions) {
  camera::Terms terms[kSamplesPerThread] =
      {};  // Zero past the last sample, which then adds nothing.
  float right[kSamplesPerThread] = {};
  float down[kSamplesPerThread] = {};
#pragma unroll
  for (int i = 0; i < kSamplesPerThread; ++i) {
    if (const int sample = i * kCameraThreads + threadIdx.x; sample < samples.count()) {
      const int x = samples.column(sample);
      const int y = samples.row(sample);
      terms[i] = camera::terms_at(x, y, flow.size);
      right[i] = flow[2 * blockIdx.x](x, y);
      down[i] = flow[2 * blockIdx.x + 1](x, y);
    }
  }

  camera::Motion motion{{block_median(right, samples.count())},
                        {block_median(down, samples.count())}};
  for (int pass = 0; pass < camera::kPasses; ++pass) {
    float squared[kSamplesPerThread];
#pragma unroll
    for (int i = 0; i < kSamplesPerThread; ++i) {
      const float x = right[i] - camera::dot(terms[i], motion.right);
      const float y = down[i] - camera::dot(terms[i], motion.down);
      squared[i] = x * x + y * y;
    }
    const float inverse_limit = 1 / camera::squared_limit(block_median(squared, samples.count()));

    camera::Sums sums{};
#pragma unroll
    for (int i = 0; i < kSamplesPerThread; ++i) {
      const float root = fmaxf(1 - squared[i] * inverse_limit, 0);
      int next = 0;
#pragma unroll
      for (int term = 0; term < kTerms; ++term) {
        const float weighted = root * root * terms[i][term];
#pragma unroll
        for (int other = term; other < kTerms; ++other) sums[next++] += weighted * terms[i][other];
        sums[next++] += weighted * right[i];
        sums[next++] += weighted * down[i];
      }
    }
    motion = camera::solve(block_sums(sums));
  }
  if (threadIdx.x == 0) motions[blockIdx.x] = motion;
}

}  // namespace

void fit_cameras(cudaStream_t stream, Planes<const float> flow, camera::Motion* motions) {
  fit_camera<<<flow.count / 2, kCameraThreads, 0, stream>>>(flow, camera::Samples(flow.size),
                                                            motions);
}

}  // namespace pulvinar::kernels::cuda
