#include "kernels/cuda/launch.cuh"
#include "kernels/edges/canny.h"
#include "kernels/sampling.h"

// The hysteresis is a union-find over the weak pixels, so it is complete after one pass, however
// long their chains are. A weak pixel's parent is an earlier one, itself, or kStrongSet.
namespace pulvinar::kernels::cuda {
namespace {

constexpr int kStrongSet = -1;

constexpr int kThreads = 256;
constexpr int kTileWidth = 64;
constexpr int kTileHeight = 32;
constexpr int kHalo = 4;  // Two pixels for the blur, and one each for the gradient and the crest.

/// Calls `work(x, y)` for this thread's share of the tile and its margins, and waits for the rest.
template <int MarginX, int MarginY, class Work>
__device__ void for_tile(const Work& work) {
  constexpr int kWidth = kTileWidth + 2 * MarginX;
#pragma unroll 4
  for (unsigned i = threadIdx.x; i < kWidth * (kTileHeight + 2 * MarginY); i += kThreads) {
    work(static_cast<int>(i % kWidth) - MarginX, static_cast<int>(i / kWidth) - MarginY);
  }
  __syncthreads();
}

template <class T>
struct Tile {
  T values[kTileHeight + 2 * kHalo][kTileWidth + 2 * kHalo];

  __device__ T& operator()(int x, int y) { return values[y + kHalo][x + kHalo]; }
};

/// A block a tile, which goes through every step in shared memory.
__global__ void __launch_bounds__(kThreads)
    classify_tiles(const __grid_constant__ PerFrame<ImageView<const std::uint8_t>> lumas,
                   canny::Limits limits, Planes<std::uint8_t> classes, Planes<int> parents) {
  __shared__ Tile<std::uint8_t> grey;
  __shared__ Tile<std::uint16_t> sums;
  __shared__ Tile<int> gradients;  // Four times the strength, and the axis.
  const ImageView<const std::uint8_t> luma = lumas.at[blockIdx.z];
  const int width = luma.size.width;
  const int height = luma.size.height;
  const int left = blockIdx.x * kTileWidth;
  const int top = blockIdx.y * kTileHeight;
  const auto near_x = [&](int x) { return clamp_index(left + x, width) - left; };
  const auto near_y = [&](int y) { return clamp_index(top + y, height) - top; };
  const auto is_inside = [&](int x, int y) { return near_x(x) == x && near_y(y) == y; };

  for_tile<kHalo, kHalo>(
      [&](int x, int y) { grey(x, y) = __ldg(&luma(left + near_x(x), top + near_y(y))); });
  if (limits.smooth) {
    for_tile<kHalo, 2>([&](int x, int y) {
      const int j = near_y(y);
      sums(x, y) = canny::binomial(grey(x, j - 2), grey(x, j - 1), grey(x, j), grey(x, j + 1),
                                   grey(x, j + 2));
    });
    for_tile<2, 2>([&](int x, int y) {
      const int i = near_x(x);
      grey(x, y) = canny::rounded_blur(canny::binomial(sums(i - 2, y), sums(i - 1, y), sums(i, y),
                                                       sums(i + 1, y), sums(i + 2, y)));
    });
  }
  for_tile<1, 1>([&](int x, int y) {
    const canny::Gradient gradient = canny::sobel([&](int i, int j) { return grey(x + i, y + j); });
    gradients(x, y) = is_inside(x, y) ? 4 * gradient.strength() + canny::axis_of(gradient) : 0;
  });
  for_tile<0, 0>([&](int x, int y) {
    if (left + x >= width || top + y >= height) return;
    const auto strength = [&](int i, int j) { return gradients(x + i, y + j) >> 2; };
    const std::uint8_t kind =
        strength(0, 0) > limits.weak ? canny::classify(strength, gradients(x, y) & 3, limits) : 0;
    const int pixel = (top + y) * width + left + x;
    classes[blockIdx.z].data[pixel] = kind;
    if (kind == canny::kWeak) parents[blockIdx.z].data[pixel] = pixel;
  });
}

/// It halves the path as it goes. Parents only ever fall, so that is safe beside other threads.
__device__ int root_of(int* parents, int pixel) {
  while (pixel != kStrongSet) {
    const int parent = __ldcg(parents + pixel);
    if (parent == pixel || parent == kStrongSet) return parent;
    const int grandparent = __ldcg(parents + parent);
    if (grandparent != parent) atomicMin(parents + pixel, grandparent);
    pixel = grandparent;
  }
  return pixel;
}

__device__ void unite(int* parents, int a, int b) {
  while ((a = root_of(parents, a)) != (b = root_of(parents, b))) {
    const int later = max(a, b);
    b = min(a, b);
    a = atomicMin(parents + later, b);  // If it had just got a parent, that is united instead.
    if (a == later) return;
  }
}

constexpr int kPixelsEach = 8;

/// Calls `work(pixel, kind)` for those of this thread's pixels that are weak or edges.
template <class Work>
__device__ void for_crests(ImageView<const std::uint8_t> classes, const Work& work) {
  const int first = blockIdx.x * kThreads * kPixelsEach + threadIdx.x;
  std::uint64_t kinds = 0;
#pragma unroll
  for (int i = 0; i < kPixelsEach; ++i) {
    const int pixel = first + i * kThreads;
    if (pixel < classes.size.area()) kinds |= std::uint64_t{classes.data[pixel]} << (8 * i);
  }
  while (kinds != 0) {
    const int i = (__ffsll(kinds) - 1) / 8;
    work(first + i * kThreads, static_cast<std::uint8_t>(kinds >> (8 * i)));
    kinds &= ~(std::uint64_t{255} << (8 * i));
  }
}

__global__ void __launch_bounds__(kThreads)
    join_weak_pixels(Planes<const std::uint8_t> all_classes, Planes<int> all_parents) {
  const ImageView<const std::uint8_t> classes = all_classes[blockIdx.y];
  int* parents = all_parents[blockIdx.y].data;
  const Size size = classes.size;
  for_crests(classes, [&](int pixel, std::uint8_t kind) {
    if (kind != canny::kWeak) return;
    const int x = pixel % size.width;
    const int y = pixel / size.width;
    for (int row = max(y - 1, 0); row <= min(y + 1, size.height - 1); ++row) {
      for (int column = max(x - 1, 0); column <= min(x + 1, size.width - 1); ++column) {
        const int other = row * size.width + column;
        const std::uint8_t other_kind = __ldg(classes.data + other);
        if (other_kind == canny::kEdge) unite(parents, pixel, kStrongSet);
        if (other_kind == canny::kWeak && other < pixel) unite(parents, pixel, other);
      }
    }
  });
}

__global__ void __launch_bounds__(kThreads)
    settle_weak_pixels(Planes<std::uint8_t> classes, Planes<int> parents, int* counts) {
  int edges = 0;
  for_crests(classes[blockIdx.y], [&](int pixel, std::uint8_t kind) {
    if (kind == canny::kWeak) {
      kind = root_of(parents[blockIdx.y].data, pixel) == kStrongSet ? canny::kEdge : 0;
      classes[blockIdx.y].data[pixel] = kind;
    }
    edges += kind & 1;
  });
  edges = warp_sum(edges);
  if (threadIdx.x % kWarp == 0 && edges > 0) atomicAdd(counts + blockIdx.y, edges);
}

}  // namespace

void trace_edges(Workspace space, std::span<const Picture> pictures, canny::Limits limits,
                 Planes<std::uint8_t> edges, int* counts) {
  cudaStream_t stream = activate(space.queue);
  check(cudaMemsetAsync(counts, 0, sizeof(int) * edges.count, stream), "count edges");
  const int group = std::min(edges.count, kMostFrames);
  const auto parents = space.take<int>(edges.size, group);
  for (int first = 0; first < edges.count; first += group) {
    const Planes<std::uint8_t> part = edges.slice(first, std::min(group, edges.count - first));
    PerFrame<ImageView<const std::uint8_t>> lumas({});
    for (int i = 0; i < part.count; ++i) lumas.at[i] = pictures[first + i].luma;
    const dim3 runs(ceil_div(edges.size.area(), kThreads * kPixelsEach), part.count);
    classify_tiles<<<tiles(edges.size, kTileWidth, kTileHeight, part.count), kThreads, 0, stream>>>(
        lumas, limits, part, parents.view());
    join_weak_pixels<<<runs, kThreads, 0, stream>>>(part, parents.view());
    settle_weak_pixels<<<runs, kThreads, 0, stream>>>(part, parents.view(), counts + first);
  }
  check_launch("trace edges");
}

}  // namespace pulvinar::kernels::cuda
