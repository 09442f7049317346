#include <cuda_fp16.h>

#include <cfloat>

#include "kernels/gaze/layer_cuda.cuh"

namespace pulvinar::kernels::cuda {
namespace {

constexpr int kLayerThreads = 256;
constexpr int kQuad = 4;  // Channels are moved four at a time.

// Tensor cores multiply 16 points x 16 inputs by 16 inputs x 8 channels. Lane 4 g + t of a warp
// holds a part of points g and g + 8, and of channel g. Inputs and channels may be in any order, so
// ours is such that the lane has quad t of 16 inputs, and gets quad t of two products' channels.
constexpr int kMixSide = 16;
constexpr int kMixQuads = kMixSide / kQuad;
constexpr int kLaneGroups = kWarp / kMixQuads;
constexpr int kWarpPoints = 2 * kMixSide;
constexpr int kMostTilePoints = 2 * kWarpPoints;
static_assert(NetworkLayer::kChannelMultiple % kMixSide == 0);

/// Four values in float16, and then what those lack in float16 too. Products of such pairs are
/// nearly as exact as in float32, so a GPU's maps stay those of the CPU.
__host__ __device__ uint4 split_quad(float4 values) {
  const auto halves = [](float first, float second) {
    constexpr float kLargest = 65504;
    return __floats2half2_rn(fminf(fmaxf(first, -kLargest), kLargest),
                             fminf(fmaxf(second, -kLargest), kLargest));
  };
  const auto bits = [](__half2_raw pair) { return pair.x | static_cast<unsigned>(pair.y) << 16; };
  const __half2 front = halves(values.x, values.y);
  const __half2 back = halves(values.z, values.w);
  return {bits(front), bits(back),
          bits(halves(values.x - __low2float(front), values.y - __high2float(front))),
          bits(halves(values.z - __low2float(back), values.w - __high2float(back)))};
}

/// In the order in which warps read it: by 16 channels, by 16 inputs, by product, by lane.
std::vector<uint4> arranged_mix(const NetworkLayer& layer) {
  std::vector<uint4> table;
  for (int channels = 0; channels < layer.channels; channels += kMixSide) {
    for (int inputs = 0; inputs < layer.input_channels; inputs += kMixSide) {
      for (int i = 0; i < 2 * kWarp; ++i) {
        const int group = i % kWarp / kMixQuads;
        const int channel = channels + group / 2 * kQuad + i / kWarp * 2 + group % 2;
        const auto weight = [&](int offset) {
          const int input = inputs + i % kMixQuads * kQuad + offset;
          return input < layer.input_channels ? layer.mix[input * layer.channels + channel] : 0;
        };
        table.push_back(split_quad({weight(0), weight(1), weight(2), weight(3)}));
      }
    }
  }
  return table;
}

struct LayerWork {
  Activations input;
  Activations skip;
  Activations result;
  int stride;
  bool repeats_edges;
  const float4* filter;  ///< Or null.
  const uint4* mix;
  const float4* bias;
  float least;

  /// Of a point in shared memory. It puts neighbouring points in different banks.
  [[nodiscard]] constexpr int quads_pitch() const { return input.channels / kQuad | kMixQuads; }

  /// As many as 48 KB hold.
  [[nodiscard]] constexpr int tile_points() const {
    return input.channels <= NetworkLayer::kMostChannels / 2 ? kMostTilePoints : kWarpPoints;
  }
};

__device__ void add_products(float4& sum, float4 a, float4 b) {
  sum = {sum.x + a.x * b.x, sum.y + a.y * b.y, sum.z + a.z * b.z, sum.w + a.w * b.w};
}

/// A point's z is its frame. All taps are loaded before any is used.
__device__ float4 filtered(const LayerWork& layer, int3 point, int quad) {
  const Activations& input = layer.input;
  if (layer.filter == nullptr) return input.quads_at(point.z, point.x, point.y)[quad];
  const int depth = input.channels / kQuad;
  const int row = input.size.width * depth;
  const int x = point.x * layer.stride;
  const int y = point.y * layer.stride;
  const float4* centre = input.quads_at(point.z, x, y) + quad;
  const int across[] = {x > 0 ? -depth : 0, 0, x + 1 < input.size.width ? depth : 0};
  const int down[] = {y > 0 ? -row : 0, 0, y + 1 < input.size.height ? row : 0};
  float4 values[9];
#pragma unroll
  for (int tap = 0; tap < 9; ++tap) {
    const bool inside =
        (tap % 3 == 1 || across[tap % 3] != 0) && (tap / 3 == 1 || down[tap / 3] != 0);
    values[tap] =
        inside || layer.repeats_edges ? centre[down[tap / 3] + across[tap % 3]] : float4{};
  }
  float4 sum{};
#pragma unroll
  for (int tap = 0; tap < 9; ++tap) {
    add_products(sum, __ldg(layer.filter + tap * depth + quad), values[tap]);
  }
  return sum;
}

__device__ void store_result(const LayerWork& layer, int3 point, int quad, float4 sum) {
  constexpr float4 kOnes{1, 1, 1, 1};
  add_products(sum, __ldg(layer.bias + quad), kOnes);
  if (layer.skip.data != nullptr) {
    const int shift = layer.skip.size == layer.result.size ? 0 : 1;
    add_products(sum, layer.skip.quads_at(point.z, point.x >> shift, point.y >> shift)[quad],
                 kOnes);
  }
  layer.result.quads_at(point.z, point.x, point.y)[quad] = {
      fmaxf(sum.x, layer.least), fmaxf(sum.y, layer.least), fmaxf(sum.z, layer.least),
      fmaxf(sum.w, layer.least)};
}

/// `sums` gets two channels of the upper point, and then of the lower one.
__device__ void multiply_halves(float4& sums, uint2 upper, uint2 lower, uint2 weights) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(weights.x), "r"(weights.y));
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0, %1, %2, %3}, {%6, %7}, {%9}, {%0, %1, %2, %3};"
      : "+f"(sums.x), "+f"(sums.y), "+f"(sums.z), "+f"(sums.w)
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(weights.x), "r"(weights.y));
#endif
}

/// The same for split quads. The product of the two remainders is too small to matter.
__device__ void multiply_quads(float4& sums, uint4 upper, uint4 lower, uint4 weights) {
  multiply_halves(sums, {upper.z, upper.w}, {lower.z, lower.w}, {weights.x, weights.y});
  multiply_halves(sums, {upper.x, upper.y}, {lower.x, lower.y}, {weights.z, weights.w});
  multiply_halves(sums, {upper.x, upper.y}, {lower.x, lower.y}, {weights.x, weights.y});
}

/// A warp mixes the 16 channels of `part` for its points, of which `count` are in the batch.
__device__ void mix_points(const LayerWork& layer, const uint4* inputs, const int3* points,
                           int count, int part) {
  const int lane = threadIdx.x % kWarp;
  const int group = lane / kMixQuads;
  const int steps = layer.input.channels / kMixSide;
  const int apart = kLaneGroups * layer.quads_pitch();
  const uint4* values = inputs + group * layer.quads_pitch() + lane % kMixQuads;
  const uint4* weights = layer.mix + part * steps * 2 * kWarp + lane;
  float4 sums[2][2] = {};  // By 16 points, and by product.
#pragma unroll 4
  for (int step = 0; step < steps; ++step, values += kMixQuads, weights += 2 * kWarp) {
    const uint4 own[] = {__ldg(weights), __ldg(weights + kWarp)};
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      const uint4 upper = values[2 * i * apart];
      const uint4 lower = values[(2 * i + 1) * apart];
      multiply_quads(sums[i][0], upper, lower, own[0]);
      multiply_quads(sums[i][1], upper, lower, own[1]);
    }
  }
  const auto store = [&](int point, float4 sum) {
    if (point < count) store_result(layer, points[point], part * kMixQuads + lane % kMixQuads, sum);
  };
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    const float4 front = sums[i][0];
    const float4 back = sums[i][1];
    store(i * kMixSide + group, {front.x, front.y, back.x, back.y});
    store(i * kMixSide + kLaneGroups + group, {front.z, front.w, back.z, back.w});
  }
}

/// A block has a run of the batch's points. It filters them into shared memory, and mixes them.
__global__ void __launch_bounds__(kLayerThreads, 3)
    run_layer(const __grid_constant__ LayerWork layer, int all_points) {
  extern __shared__ uint4 split_inputs[];
  __shared__ int3 points[kMostTilePoints];  // Past the batch's last point, that one again.
  const Size size = layer.result.size;
  const int tile = layer.tile_points();
  const int first = blockIdx.x * tile;
  if (threadIdx.x < tile) {
    const int index = min(first + threadIdx.x, all_points - 1);
    const int row = index / size.width;
    points[threadIdx.x] = {index % size.width, row % size.height, row / size.height};
  }
  __syncthreads();
  const int depth = layer.input.channels / kQuad;
  const int pitch = layer.quads_pitch();
  for (int i = threadIdx.x; i < tile * depth; i += kLayerThreads) {
    split_inputs[i / depth * pitch + i % depth] =
        split_quad(filtered(layer, points[i / depth], i % depth));
  }
  __syncthreads();
  const int parts = layer.result.channels / kMixSide;
  for (int i = threadIdx.x / kWarp; i < tile / kWarpPoints * parts; i += kLayerThreads / kWarp) {
    const int start = i / parts * kWarpPoints;
    mix_points(layer, split_inputs + start * pitch, points + start, all_points - first - start,
               i % parts);
  }
}

}  // namespace

DeviceLayer::DeviceLayer(devices::Queue& queue, const NetworkLayer& layer, bool repeats_edges,
                         bool rectifies)
    : stride_(layer.stride),
      repeats_edges_(repeats_edges),
      rectifies_(rectifies),
      mix_(upload_table(queue, arranged_mix(layer))),
      bias_(upload_table(queue, layer.bias)) {
  if (!layer.filter.empty()) filter_ = upload_table(queue, layer.filter);
}

void DeviceLayer::launch(const Activations& input, const Activations& skip,
                         const Activations& result, int frames, cudaStream_t stream) const {
  const LayerWork work{.input = input,
                       .skip = skip,
                       .result = result,
                       .stride = stride_,
                       .repeats_edges = repeats_edges_,
                       .filter = reinterpret_cast<const float4*>(filter_.data()),
                       .mix = mix_.data(),
                       .bias = reinterpret_cast<const float4*>(bias_.data()),
                       .least = rectifies_ ? 0 : -FLT_MAX};
  const int points = static_cast<int>(result.size.area()) * frames;
  const std::size_t shared = sizeof(uint4) * work.tile_points() * work.quads_pitch();
  run_layer<<<ceil_div(points, work.tile_points()), kLayerThreads, shared, stream>>>(work, points);
}

}  // namespace pulvinar::kernels::cuda
