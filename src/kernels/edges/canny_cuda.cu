#include "kernels/cuda/launch.cuh"
#include "kernels/edges/canny.h"
#include "kernels/sampling.h"

// The hysteresis is a union-find over the weak pixels, so it is complete after one pass, however
// long their chains are. A weak pixel's parent is an earlier one, itself, or kStrongSet.
namespace pulvinar::kernels::cuda {
namespace {

constexpr int kStrongSet = -1;

constexpr int kCannyThreads = 128;
constexpr int kCannyHalo =
    4;  // Two pixels for the blur, one for the gradient, one for suppression.
constexpr int kCannyTileWidth = kCannyThreads - 2 * kCannyHalo;
constexpr int kCannyTileHeight = 24;

/// The weak pixels of each picture, in any order.
struct WeakPixels {
  Planes<int> parents;  ///< By pixel.
  Planes<int> list;
  int* counts;
};

/// A tile's rows, and `Margin` more above and below.
template <class T, int Margin>
struct Tile {
  T values[kCannyTileHeight + 2 * Margin][kCannyThreads];

  __device__ T& operator()(int lane, int row) { return values[row + Margin][lane]; }
};

/// The lane that has the nearest column of the picture, and is `margin` from either end.
__device__ int near_lane(int x, int width, int margin) {
  const int lane = static_cast<int>(threadIdx.x) + clamp_index(x, width) - x;
  return min(max(lane, margin), kCannyThreads - 1 - margin);
}

/// Fills `grey` but for the rows beyond the picture, and the two lanes at either end.
__device__ void load_grey(ImageView<const std::uint8_t> luma, bool smooth, int x, int top,
                          Tile<int, 2>& grey, Tile<int, 2>& sums) {
  const std::uint8_t* first = luma.data + clamp_index(x, luma.size.width);
  int column[kCannyTileHeight + 2 * kCannyHalo];
#pragma unroll
  for (int i = 0; i < kCannyTileHeight + 2 * kCannyHalo; ++i) {
    column[i] = __ldg(first + clamp_index(top + i - kCannyHalo, luma.size.height) * luma.stride);
  }
#pragma unroll
  for (int row = -2; row < kCannyTileHeight + 2; ++row) {
    const int* at = &column[row + kCannyHalo];
    (smooth ? sums : grey)(threadIdx.x, row) =
        smooth ? canny::binomial(at[-2], at[-1], *at, at[1], at[2]) : *at;
  }
  __syncthreads();
  if (!smooth) return;
  const int lane = near_lane(x, luma.size.width, 2);
#pragma unroll
  for (int row = -2; row < kCannyTileHeight + 2; ++row) {
    const int* at = &sums(lane, row);
    grey(threadIdx.x, row) =
        canny::rounded_blur(canny::binomial(at[-2], at[-1], *at, at[1], at[2]));
  }
  __syncthreads();
}

/// Four times the strength, and the axis. Beyond the picture it is 0.
__device__ void find_gradients(Tile<int, 2>& grey, Size size, int x, int top,
                               Tile<int, 2>& gradients) {
  const int lane = near_lane(x, size.width, 1);
  int window[3][3] = {};
#pragma unroll
  for (int row = -2; row < kCannyTileHeight + 2; ++row) {
    const int* at = &grey(lane, clamp_index(top + row, size.height) - top);
#pragma unroll
    for (int i = 0; i < 3; ++i) {
      window[0][i] = window[1][i];
      window[1][i] = window[2][i];
      window[2][i] = at[i - 1];
    }
    if (row < 0) continue;
    const canny::Gradient gradient =
        canny::sobel([&](int i, int j) { return window[j + 1][i + 1]; });
    const bool inside = x >= 0 && x < size.width && top + row > 0 && top + row <= size.height;
    gradients(threadIdx.x, row - 1) =
        inside ? 4 * gradient.strength() + canny::axis_of(gradient) : 0;
  }
  __syncthreads();
}

/// One block per tile, and one thread per column of it, through every step.
__global__ void __launch_bounds__(kCannyThreads)
    classify_tiles(const __grid_constant__ PerFrame<ImageView<const std::uint8_t>> lumas,
                   canny::Limits limits, Planes<std::uint8_t> classes, WeakPixels weak,
                   int* counts) {
  __shared__ Tile<int, 2> grey;
  __shared__ Tile<int, 2> gradients;
  __shared__ int weak_in_tile;
  __shared__ int start_in_list;
  const Size size = classes.size;
  const int lane = threadIdx.x;
  const int x = static_cast<int>(blockIdx.x) * kCannyTileWidth + lane - kCannyHalo;
  const int top = blockIdx.y * kCannyTileHeight;
  if (lane == 0) weak_in_tile = 0;
  load_grey(lumas.at[blockIdx.z], limits.smooth, x, top, grey, gradients);
  find_gradients(grey, size, x, top, gradients);

  unsigned weak_rows = 0;
  int strong = 0;
  const bool owned = lane >= kCannyHalo && lane < kCannyHalo + kCannyTileWidth && x < size.width;
  for (int row = 0; row < (owned ? min(kCannyTileHeight, size.height - top) : 0); ++row) {
    const auto strength = [&](int i, int j) { return gradients(lane + i, row + j) >> 2; };
    const std::uint8_t kind = strength(0, 0) > limits.weak
                                  ? canny::classify(strength, gradients(lane, row) & 3, limits)
                                  : 0;
    classes[blockIdx.z](x, top + row) = kind;
    strong += kind == canny::kEdge;
    weak_rows |= (kind == canny::kWeak) << row;
  }
  strong = warp_sum(strong);
  if (lane % kWarp == 0 && strong > 0) atomicAdd(counts + blockIdx.z, strong);

  int place = weak_rows == 0 ? 0 : atomicAdd(&weak_in_tile, __popc(weak_rows));
  __syncthreads();
  if (lane == 0) start_in_list = atomicAdd(weak.counts + blockIdx.z, weak_in_tile);
  __syncthreads();
  for (; weak_rows != 0; weak_rows &= weak_rows - 1) {
    const int pixel = (top + __ffs(weak_rows) - 1) * size.width + x;
    weak.parents[blockIdx.z].data[pixel] = weak.list[blockIdx.z].data[start_in_list + place++] =
        pixel;
  }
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

/// The blocks of a row of the grid share one picture's weak pixels.
template <class Work>
__device__ void for_weak_pixels(const WeakPixels& weak, const Work& work) {
  for (int i = thread_column(); i < weak.counts[blockIdx.y]; i += gridDim.x * kCannyThreads) {
    work(weak.parents[blockIdx.y].data, weak.list[blockIdx.y].data[i]);
  }
}

__global__ void join_weak_pixels(Planes<const std::uint8_t> classes, WeakPixels weak) {
  const Size size = classes.size;
  for_weak_pixels(weak, [&](int* parents, int pixel) {
    const auto neighbour = [&](int i) {
      return clamp_index(pixel / size.width + i / 3 - 1, size.height) * size.width +
             clamp_index(pixel % size.width + i % 3 - 1, size.width);
    };
    bool touches_edge = false;
    unsigned earlier = 0;
#pragma unroll
    for (int i = 0; i < 9; ++i) {
      const std::uint8_t kind = __ldg(classes[blockIdx.y].data + neighbour(i));
      touches_edge |= kind == canny::kEdge;
      earlier |= (kind == canny::kWeak && neighbour(i) < pixel) << i;
    }
    if (touches_edge) unite(parents, pixel, kStrongSet);
    for (; earlier != 0; earlier &= earlier - 1)
      unite(parents, pixel, neighbour(__ffs(earlier) - 1));
  });
}

__global__ void settle_weak_pixels(Planes<std::uint8_t> classes, WeakPixels weak, int* counts) {
  int edges = 0;
  for_weak_pixels(weak, [&](int* parents, int pixel) {
    const bool is_edge = root_of(parents, pixel) == kStrongSet;
    classes[blockIdx.y].data[pixel] = is_edge ? canny::kEdge : 0;
    edges += is_edge;
  });
  edges = warp_sum(edges);
  if (threadIdx.x % kWarp == 0 && edges > 0) atomicAdd(counts + blockIdx.y, edges);
}

}  // namespace

void trace_edges(Workspace space, std::span<const Picture> pictures, canny::Limits limits,
                 Planes<std::uint8_t> edges, int* counts) {
  constexpr int kPixelsForEachThread = 32;  // About one in so many is weak.
  cudaStream_t stream = activate(space.queue);
  const int group = std::min(edges.count, kMostFrames);
  const auto parents = space.take<int>(edges.size, group);
  const auto list = space.take<int>(edges.size, group);
  const auto weak_counts = space.take<int>({1, 1}, edges.count);
  for (int* each : {counts, weak_counts.data()}) {
    check(cudaMemsetAsync(each, 0, weak_counts.bytes(), stream), "count edges");
  }
  for (int first = 0; first < edges.count; first += group) {
    const Planes<std::uint8_t> part = edges.slice(first, std::min(group, edges.count - first));
    const WeakPixels weak{parents.view(), list.view(), weak_counts.data() + first};
    PerFrame<ImageView<const std::uint8_t>> lumas({});
    for (int i = 0; i < part.count; ++i) lumas.at[i] = pictures[first + i].luma;
    const dim3 runs(ceil_div(edges.size.area(), kCannyThreads * kPixelsForEachThread), part.count);
    classify_tiles<<<tiles(edges.size, kCannyTileWidth, kCannyTileHeight, part.count),
                     kCannyThreads, 0, stream>>>(lumas, limits, part, weak, counts + first);
    join_weak_pixels<<<runs, kCannyThreads, 0, stream>>>(part, weak);
    settle_weak_pixels<<<runs, kCannyThreads, 0, stream>>>(part, weak, counts + first);
  }
  check_launch("trace edges");
}

}  // namespace pulvinar::kernels::cuda
