#include "kernels/cuda/blur.cuh"
#include "kernels/cuda/launch.cuh"
#include "kernels/expression/expression_evaluator.h"
#include "kernels/expression/neighbours.h"
#include "kernels/expression/range_cuda.cuh"
#include "kernels/expression/schedule.h"
#include "kernels/sampling.h"

namespace pulvinar::kernels::cuda {
namespace {

namespace ex = expression;

constexpr int kChainThreads = 128;
constexpr int kPixelsEach = 4;

/// A thread's share of a register.
struct alignas(16) Pixels {
  float at[kPixelsEach];
};

struct Chain {
  ex::Step steps[ex::kMostSteps];
  int length;
  ex::Sources sources;
};

/// The batch is one long row. All threads take the same step at once, so none diverges. Registers
/// are chosen at run time, so they live in shared memory; no thread touches another's.
__global__ void __launch_bounds__(kChainThreads)
    interpret(const __grid_constant__ Chain chain, int count, float* target) {
  extern __shared__ Pixels register_file[];
  Pixels* registers = register_file + threadIdx.x;
  const int first = blockIdx.x * kChainThreads * kPixelsEach + threadIdx.x;
  Pixels result{};
  for (int index = 0; index < chain.length; ++index) {
    const ex::Step& step = chain.steps[index];
    if (step.kind == ex::Step::Kind::calculate) {
      const Pixels a = registers[step.first * kChainThreads];
      const Pixels b = registers[step.second * kChainThreads];
      ex::with_constant(step.operation, [&](auto operation) {
#pragma unroll
        for (int i = 0; i < kPixelsEach; ++i) {
          result.at[i] = ex::calculate<decltype(operation)::value>(a.at[i], b.at[i]);
        }
      });
    } else if (step.kind == ex::Step::Kind::load) {
      const float* source = chain.sources[step.first];
#pragma unroll
      for (int i = 0; i < kPixelsEach; ++i) {
        result.at[i] = __ldg(source + std::min(first + i * kChainThreads, count - 1));
      }
    } else {
      for (float& value : result.at) value = step.constant;
    }
    registers[step.target * kChainThreads] = result;
  }
#pragma unroll
  for (int i = 0; i < kPixelsEach; ++i) {
    if (first + i * kChainThreads < count) target[first + i * kChainThreads] = result.at[i];
  }
}

// A block makes a tile of one plane. A warp takes a row, and every eighth after it.
constexpr int kPassTileWidth = 64;
constexpr int kPassTileHeight = 32;
constexpr int kTileWarps = 8;
constexpr int kPitch = kPassTileWidth + 2 * ex::kMostRadius;
constexpr int kPaddedTile = kPitch * (kPassTileHeight + 2 * ex::kMostRadius);

/// Calls `work(x, y)` for this thread's share of a rectangle.
template <class Work>
__device__ void for_each_in(int width, int height, const Work& work) {
  for (int x = threadIdx.x; x < width; x += kWarp) {
#pragma unroll 4
    for (int y = threadIdx.y; y < height; y += kTileWarps) work(x, y);
  }
}

/// Reads the block's tile with margins, and waits for all of it.
__device__ void load_tile(Planes<const float> source, int reach_x, int reach_y, float* tile) {
  const ImageView<const float> plane = source[blockIdx.z];
  const int left = static_cast<int>(blockIdx.x) * kPassTileWidth - reach_x;
  const int top = static_cast<int>(blockIdx.y) * kPassTileHeight - reach_y;
  for_each_in(kPassTileWidth + 2 * reach_x, kPassTileHeight + 2 * reach_y, [&](int x, int y) {
    tile[y * kPitch + x] = __ldg(
        &plane(clamp_index(left + x, plane.size.width), clamp_index(top + y, plane.size.height)));
  });
  __syncthreads();
}

template <class Value>
__device__ void store_tile(Planes<float> target, const Value& value) {
  const ImageView<float> plane = target[blockIdx.z];
  const int left = blockIdx.x * kPassTileWidth;
  const int top = blockIdx.y * kPassTileHeight;
  for_each_in(min(kPassTileWidth, plane.size.width - left),
              min(kPassTileHeight, plane.size.height - top),
              [&](int x, int y) { plane(left + x, top + y) = value(x, y); });
}

/// As in `blur_tile`, a thread filters one column down from registers, and then across.
template <int Radius>
__global__ void __launch_bounds__(kBlurThreads)
    filter_tiles(const __grid_constant__ ex::Filter filter, Planes<const float> source,
                 Planes<float> target) {
  constexpr int kHalo = (kBlurThreads - kBlurWidth) / 2;
  __shared__ float middle[kBlurHeight][kBlurThreads];
  const Size size = source.size;
  const int lane = threadIdx.x;
  const int x = static_cast<int>(blockIdx.x) * kBlurWidth + lane - kHalo;
  const int top = blockIdx.y * kBlurHeight;
  if (x < size.width + Radius) {
    const float* first = source[blockIdx.z].data + clamp_index(x, size.width);
    float column[kBlurHeight + 2 * Radius];
#pragma unroll
    for (int i = 0; i < kBlurHeight + 2 * Radius; ++i) {
      column[i] = __ldg(first + clamp_index(top + i - Radius, size.height) * size.width);
    }
#pragma unroll
    for (int row = 0; row < kBlurHeight; ++row) {
      middle[row][lane] = ex::filtered(filter.down, Radius, &column[row + Radius], 1);
    }
  }
  __syncthreads();
  if (lane < kHalo || lane >= kHalo + kBlurWidth || x >= size.width) return;
  float* out = &target[blockIdx.z](x, top);
#pragma unroll
  for (int row = 0; row < kBlurHeight; ++row) {
    const float value = ex::filtered(filter.along, Radius, &middle[row][lane], 1);
    if (top + row < size.height) out[row * size.width] = value;
  }
}

__global__ void __launch_bounds__(kWarp* kTileWarps)
    extreme_tiles(const __grid_constant__ ex::Extreme extreme, Planes<const float> source,
                  Planes<float> target) {
  __shared__ float tile[kPaddedTile];
  load_tile(source, extreme.radius, extreme.radius, tile);
  store_tile(target, [&](int x, int y) {
    const float* centre = &tile[(y + extreme.radius) * kPitch + x + extreme.radius];
    float best = extreme.greatest ? -INFINITY : INFINITY;
    for (int i = 0; i < extreme.count; ++i) {
      const float value = centre[extreme.offsets[i].y * kPitch + extreme.offsets[i].x];
      best = extreme.greatest ? fmaxf(best, value) : fminf(best, value);
    }
    return best;
  });
}

/// A convolution, with its offsets as they are in a tile.
struct TileTaps {
  static constexpr int kMost = ex::Convolution::kMostSide * ex::Convolution::kMostSide;

  int radius;
  int count;
  int offsets[kMost];
  float weights[kMost];
};

/// A thread takes all its pixels through each tap in turn.
__global__ void __launch_bounds__(kWarp* kTileWarps)
    convolve_tiles(const __grid_constant__ TileTaps taps, Planes<const float> source,
                   Planes<float> target) {
  constexpr int kColumns = kPassTileWidth / kWarp;
  constexpr int kPixels = kColumns * kPassTileHeight / kTileWarps;
  __shared__ float tile[kPaddedTile];
  load_tile(source, taps.radius, taps.radius, tile);
  const float* first = &tile[(threadIdx.y + taps.radius) * kPitch + threadIdx.x + taps.radius];
  float sums[kPixels] = {};
  for (int tap = 0; tap < taps.count; ++tap) {
#pragma unroll
    for (int i = 0; i < kPixels; ++i) {
      sums[i] +=
          taps.weights[tap] *
          first[taps.offsets[tap] + i / kColumns * kTileWarps * kPitch + i % kColumns * kWarp];
    }
  }
#pragma unroll
  for (int i = 0; i < kPixels; ++i) {
    const int x = blockIdx.x * kPassTileWidth + threadIdx.x + i % kColumns * kWarp;
    const int y = blockIdx.y * kPassTileHeight + threadIdx.y + i / kColumns * kTileWarps;
    if (x < target.size.width && y < target.size.height) {
      target[blockIdx.z](x, y) = ex::saturated(sums[i]);
    }
  }
}

constexpr int kPlaneThreads = 1024;

/// One block per plane.
__global__ void __launch_bounds__(kPlaneThreads)
    threshold_planes(Planes<const float> source, Planes<float> target) {
  __shared__ int histogram[ex::kBins];
  __shared__ int last_bin;
  const float* values = source[blockIdx.x].data;
  const auto count = static_cast<int>(source.size.area());
  if (threadIdx.x < ex::kBins) histogram[threadIdx.x] = 0;
  const ValueRange range = block_range(count, [&](int i) { return __ldg(values + i); });
  const auto bin = [&](int i) {
    return ex::bin_of(__ldg(values + i), range.least, range.most - range.least);
  };
  for (int i = threadIdx.x; i < count; i += kPlaneThreads) atomicAdd(&histogram[bin(i)], 1);
  __syncthreads();
  if (threadIdx.x == 0) last_bin = ex::otsu_bin(histogram);
  __syncthreads();
  for (int i = threadIdx.x; i < count; i += kPlaneThreads) {
    target[blockIdx.x].data[i] = bin(i) > last_bin ? 1 : 0;
  }
}

/// One block per plane. A thread takes whole columns, and then whole rows.
__global__ void __launch_bounds__(kPlaneThreads)
    distance_planes(Planes<const float> source, Planes<float> target) {
  const ImageView<float> plane = target[blockIdx.x];
  const auto [width, height] = plane.size;
  for (int x = threadIdx.x; x < width; x += kPlaneThreads) {
    for (int y = 0; y < height; ++y) {
      plane(x, y) = ex::first_distance(__ldg(&source[blockIdx.x](x, y)));
    }
    ex::spread_distances(plane.data + x, plane.stride, height);
  }
  __syncthreads();
  for (int y = threadIdx.x; y < height; y += kPlaneThreads) {
    ex::spread_distances(plane.row(y), 1, width);
  }
}

/// Launches one pass.
struct Launcher {
  cudaStream_t stream;

  void operator()(const ex::Pointwise& work, const ex::Sources& sources, Planes<float> to) const {
    Chain chain{{}, static_cast<int>(work.steps.size()), sources};
    std::copy(work.steps.begin(), work.steps.end(), chain.steps);
    const auto count = static_cast<int>(to.size.area() * to.count);
    const int blocks = ceil_div(count, kChainThreads * kPixelsEach);
    const std::size_t shared = sizeof(Pixels) * kChainThreads * work.registers;
    interpret<<<blocks, kChainThreads, shared, stream>>>(chain, count, to.data);
  }

  void operator()(const ex::Filter& work, const ex::Sources& sources, Planes<float> to) const {
    const auto kernel = work.down.radius == ex::kUsualRadius ? filter_tiles<ex::kUsualRadius>
                                                             : filter_tiles<ex::kWideRadius>;
    kernel<<<blur_tiles(to.size, to.count), kBlurThreads, 0, stream>>>(work, only(sources, to), to);
  }

  void operator()(const ex::Convolution& work, const ex::Sources& sources, Planes<float> to) const {
    TileTaps taps{work.radius, 0, {}, {}};
    for (const ex::Tap& tap : work.taps) {
      taps.offsets[taps.count] = tap.offset.y * kPitch + tap.offset.x;
      taps.weights[taps.count++] = tap.weight;
    }
    convolve_tiles<<<tiles_of(to), dim3(kWarp, kTileWarps), 0, stream>>>(taps, only(sources, to),
                                                                         to);
  }

  void operator()(const ex::Extreme& work, const ex::Sources& sources, Planes<float> to) const {
    const dim3 threads(kWarp, kTileWarps);
    extreme_tiles<<<tiles_of(to), threads, 0, stream>>>(work, only(sources, to), to);
  }

  void operator()(const ex::Threshold&, const ex::Sources& sources, Planes<float> to) const {
    threshold_planes<<<to.count, kPlaneThreads, 0, stream>>>(only(sources, to), to);
  }

  void operator()(const ex::Distance&, const ex::Sources& sources, Planes<float> to) const {
    distance_planes<<<to.count, kPlaneThreads, 0, stream>>>(only(sources, to), to);
  }

  static dim3 tiles_of(Planes<float> to) {
    return tiles(to.size, kPassTileWidth, kPassTileHeight, to.count);
  }

  static Planes<const float> only(const ex::Sources& sources, Planes<float> to) {
    return {sources[0], to.size, to.count};
  }
};

class CudaExpressionEvaluator final : public ExpressionEvaluator {
 public:
  explicit CudaExpressionEvaluator(devices::Queue& queue) : queue_(queue) {}
  ~CudaExpressionEvaluator() override { drain(queue_); }

  void run(const ex::Plan& plan, std::span<const Planes<const float>> inputs,
           std::span<const Planes<float>> outputs) override {
    constexpr std::ptrdiff_t kPixelsAtOnce = 1 << 23;
    constexpr std::ptrdiff_t kMostPlanes = 1 << 15;  // Within the depth of a grid.
    const std::ptrdiff_t pixels = outputs[0].size.area();
    const int total = outputs[0].count;
    const int group = std::clamp<std::ptrdiff_t>(kPixelsAtOnce / pixels, 1, kMostPlanes);
    reserve(sizeof(float) * pixels * std::min(group, total) * plan.temporaries);
    const Launcher launcher{activate(queue_)};
    for (int first = 0; first < total; first += group) {
      ex::for_each_pass(plan, inputs, outputs, first, std::min(group, total - first),
                        reinterpret_cast<float*>(space_.get()), launcher);
    }
    check_launch("evaluate an expression");
  }

 private:
  void reserve(std::size_t bytes) {
    if (bytes <= reserved_) return;
    queue_.finish();  // Earlier work may still use the old space.
    space_ = queue_.device().memory().acquire(std::bit_ceil(bytes));
    reserved_ = std::bit_ceil(bytes);
  }

  devices::Queue& queue_;
  devices::Buffer space_;
  std::size_t reserved_ = 0;
};

}  // namespace

std::unique_ptr<ExpressionEvaluator> make_expression_evaluator(devices::Queue& queue) {
  return std::make_unique<CudaExpressionEvaluator>(queue);
}

}  // namespace pulvinar::kernels::cuda
