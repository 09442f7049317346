#include "kernels/cuda/launch.cuh"
#include "kernels/products/similarities.h"

// cuBLAS would do this too, but is several hundred megabytes to load for one small product.
namespace pulvinar::kernels::cuda {
namespace {

constexpr int kSide = 16;  // Of a block, in threads. It is also the depth that is staged at once.
constexpr int kProductsPerSide = 4;
constexpr int kTile = kSide * kProductsPerSide;

/// A thread has 4 by 4 neighbouring products.
__global__ void __launch_bounds__(kSide* kSide)
    multiply_tiles(Planes<const float> first, Planes<const float> second, Planes<float> products) {
  __shared__ __align__(16) float staged[2][kSide][kTile + 4];
  const int top = blockIdx.y * kTile;
  const int left = blockIdx.x * kTile;
  float sums[kProductsPerSide][kProductsPerSide] = {};
  for (int start = 0; start < first.size.width; start += kSide) {
    for (int row = threadIdx.y; row < kTile; row += kSide) {
      const int k = start + threadIdx.x;
      staged[0][threadIdx.x][row] = first[blockIdx.z](k, min(top + row, first.size.height - 1));
      staged[1][threadIdx.x][row] = second[blockIdx.z](k, min(left + row, second.size.height - 1));
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < kSide; ++k) {
#pragma unroll
      for (int i = 0; i < kProductsPerSide * kProductsPerSide; ++i) {
        sums[i / kProductsPerSide][i % kProductsPerSide] +=
            staged[0][k][threadIdx.y * kProductsPerSide + i / kProductsPerSide] *
            staged[1][k][threadIdx.x * kProductsPerSide + i % kProductsPerSide];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < kProductsPerSide * kProductsPerSide; ++i) {
    const int x = left + threadIdx.x * kProductsPerSide + i % kProductsPerSide;
    const int y = top + threadIdx.y * kProductsPerSide + i / kProductsPerSide;
    if (x < products.size.width && y < products.size.height) {
      products[blockIdx.z](x, y) = sums[i / kProductsPerSide][i % kProductsPerSide];
    }
  }
}

}  // namespace

void compare_vectors(Workspace space, Planes<const float> first, Planes<const float> second,
                     Planes<float> products) {
  multiply_tiles<<<tiles(products.size, kTile, kTile, products.count), dim3(kSide, kSide), 0,
                   activate(space.queue)>>>(first, second, products);
  check_launch("compare descriptors");
}

}  // namespace pulvinar::kernels::cuda
