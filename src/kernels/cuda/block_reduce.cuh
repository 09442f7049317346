#pragma once

#include "kernels/cuda/launch.cuh"

/// Over a block of `kThreads` in one dimension, in a fixed order. Every thread gets the result.
namespace pulvinar::kernels::cuda {

template <int kThreads, class Combine>
__device__ float block_reduce(float value, Combine combine) {
  __shared__ float of_warp[kThreads / kWarp];
  for (int step = kWarp / 2; step > 0; step /= 2) {
    value = combine(value, __shfl_xor_sync(~0U, value, step));
  }
  __syncthreads();  // An earlier call may still be reading.
  if (threadIdx.x % kWarp == 0) of_warp[threadIdx.x / kWarp] = value;
  __syncthreads();
  value = of_warp[0];
  for (int warp = 1; warp < kThreads / kWarp; ++warp) value = combine(value, of_warp[warp]);
  return value;
}

template <int kThreads>
__device__ float block_sum(float value) {
  return block_reduce<kThreads>(value, [](float a, float b) { return a + b; });
}

template <int kThreads>
__device__ float block_max(float value) {
  return block_reduce<kThreads>(value, [](float a, float b) { return fmaxf(a, b); });
}

}  // namespace pulvinar::kernels::cuda
