#include "kernels/cuda/launch.cuh"
#include "kernels/hmax/edge_pooler.h"
#include "kernels/hmax/edge_rules.h"
#include "kernels/hmax/scratch.h"

// In each kernel a thread has one point of a stack of levels, and blockIdx.z is the picture.
namespace pulvinar::kernels::cuda {
namespace {

using hmax::kFilterSide;
using hmax::Layout;
using hmax::Stack;
using hmax::Variant;

constexpr int kPoolerBlockRows = 8;

template <class T>
__device__ float resample(const hmax::CubicSpan& span, const T* samples, std::ptrdiff_t step) {
  float sum = 0;
  float total = 0;
  for (int i = span.first(), end = span.end(); i < end; ++i) {
    const float weight = span.weight(i);
    sum += weight * samples[i * step];
    total += weight;
  }
  return sum / total;
}

/// Gives each level its height, and leaves it the picture's width.
__global__ void shrink_columns(const __grid_constant__ Stack stack,
                               Planes<const std::uint8_t> pictures, Planes<float> squat) {
  const int x = thread_column();
  const int row = thread_row();
  if (x >= stack.whole.width || row >= stack.whole.height) return;
  const int level = stack.level_at(row);
  const hmax::CubicSpan span(row - stack.tops[level], pictures.size.height,
                             stack.sizes[level].height);
  squat[blockIdx.z](x, row) = resample(span, pictures[blockIdx.z].data + x, pictures.size.width);
}

__global__ void shrink_rows(const __grid_constant__ Stack stack, Planes<const float> squat,
                            Planes<float> pyramids) {
  const int x = thread_column();
  const int row = thread_row();
  const int width = stack.sizes[stack.level_at(row)].width;
  if (x >= width || row >= stack.whole.height) return;
  const hmax::CubicSpan span(x, stack.whole.width, width);
  pyramids[blockIdx.z](x, row) = resample(span, squat[blockIdx.z].row(row), 1);
}

/// S1. The loop is unrolled so that the filters are operands in constant memory.
template <Variant Model>
__global__ void filter_windows(const __grid_constant__ Stack stack,
                               const __grid_constant__ hmax::Filters filters,
                               Planes<const float> pyramids, Planes<float> edges) {
  constexpr int kOrientations = orientations_of(Model);
  const int x = thread_column();
  const int row = thread_row();
  const int level = stack.level_at(row);
  const Size places = stack.places(level, kFilterSide);
  if (x >= places.width || row - stack.tops[level] >= places.height) return;

  const ImageView<const float> pyramid = pyramids[blockIdx.z];
  std::array<float, kOrientations> sums{};
  float energy = 0;
#pragma unroll
  for (int tap = 0; tap < hmax::kFoldedTaps; ++tap) {
    const int across = tap % kFilterSide;
    const int down = tap / kFilterSide;
    const float pixel = __ldg(pyramid.row(row + down) + x + across);
    const float opposite =
        __ldg(pyramid.row(row + kFilterSide - 1 - down) + x + (kFilterSide - 1 - across));
    energy += pixel * pixel;
    if (tap + 1 < hmax::kFoldedTaps) energy += opposite * opposite;
#pragma unroll
    for (int i = 0; i < kOrientations; ++i) sums[i] += filters.at[tap][i] * (pixel + opposite);
  }
  const float gain = rsqrtf(fmaxf(energy, hmax::kLeastEnergy));
  for (float& sum : sums) sum = fabsf(sum) * gain;
  if constexpr (Model == Variant::full) hmax::inhibit<kOrientations>(sums);
#pragma unroll
  for (int i = 0; i < kOrientations; ++i) edges[blockIdx.z * kOrientations + i](x, row) = sums[i];
}

template <int Side, int Orientations>
__device__ void raise_to_pool(Planes<const float> edges, int left, int top,
                              std::array<float, Orientations>& most) {
#pragma unroll 1
  for (int y = top; y < top + Side; ++y) {
#pragma unroll
    for (int i = 0; i < Orientations; ++i) {
      const float* row = edges[blockIdx.z * Orientations + i].row(y) + left;
#pragma unroll
      for (int x = 0; x < Side; ++x) most[i] = fmaxf(most[i], __ldg(row + x));
    }
  }
}

/// C1.
template <Variant Model>
__global__ void pool_edges(const __grid_constant__ Layout layout, Planes<const float> edges,
                           Planes<float> cells) {
  constexpr int kOrientations = orientations_of(Model);
  const int x = thread_column();
  const int row = thread_row();
  if (x >= cells.size.width || row >= cells.size.height) return;
  const int level = layout.cells.level_at(row);
  const int y = row - layout.cells.tops[level];
  std::array<float, kOrientations> most{};
  if (x < layout.cells.sizes[level].width && y < layout.cells.sizes[level].height) {
    const Stack& pyramid = layout.pyramid;
    const Size fine = pyramid.sizes[level];
    const Size coarse = pyramid.sizes[level + 1];
    raise_to_pool<hmax::kPoolSide, kOrientations>(
        edges, x * hmax::kPoolStride, pyramid.tops[level] + y * hmax::kPoolStride, most);
    raise_to_pool<hmax::kCoarsePoolSide, kOrientations>(
        edges, hmax::coarse_pool_start(x, fine.width, coarse.width),
        pyramid.tops[level + 1] + hmax::coarse_pool_start(y, fine.height, coarse.height), most);
    if constexpr (Model == Variant::full) hmax::inhibit<kOrientations>(most);
  }
#pragma unroll
  for (int i = 0; i < kOrientations; ++i) cells[blockIdx.z * kOrientations + i](x, row) = most[i];
}

template <Variant Model>
class CudaEdgePooler final : public EdgePooler {
 public:
  explicit CudaEdgePooler(devices::Queue& queue) : queue_(queue), pyramids_(queue), edges_(queue) {}
  ~CudaEdgePooler() override { drain(queue_); }

  void run(const Layout& layout, Planes<const std::uint8_t> pictures,
           Planes<float> cells) override {
    const Stack& stack = layout.pyramid;
    const Planes<float> pyramids = pyramids_.take(stack.whole, pictures.count);
    const Planes<float> edges = edges_.take(stack.whole, pictures.count * orientations_of(Model));
    const Planes<float> squat = edges.slice(0, pictures.count);  // Done with before S1 begins.
    cudaStream_t stream = activate(queue_);
    const dim3 block(kWarp, kPoolerBlockRows);
    const dim3 over_pixels = tiles(stack.whole, kWarp, kPoolerBlockRows, pictures.count);
    const dim3 over_cells = tiles(cells.size, kWarp, kPoolerBlockRows, pictures.count);
    shrink_columns<<<over_pixels, block, 0, stream>>>(stack, pictures, squat);
    shrink_rows<<<over_pixels, block, 0, stream>>>(stack, squat, pyramids);
    filter_windows<Model><<<over_pixels, block, 0, stream>>>(stack, filters_, pyramids, edges);
    pool_edges<Model><<<over_cells, block, 0, stream>>>(layout, edges, cells);
    check_launch("compute HMAX's C1 layer");
  }

 private:
  devices::Queue& queue_;
  hmax::Filters filters_ = hmax::gabor_filters(Model);
  hmax::Scratch<float> pyramids_;
  hmax::Scratch<float> edges_;
};

}  // namespace

std::unique_ptr<EdgePooler> make_edge_pooler(devices::Queue& queue, Variant variant) {
  if (variant == Variant::base) return std::make_unique<CudaEdgePooler<Variant::base>>(queue);
  return std::make_unique<CudaEdgePooler<Variant::full>>(queue);
}

}  // namespace pulvinar::kernels::cuda
