#include "kernels/flow/steps_cuda.cuh"

namespace pulvinar::kernels::cuda {
namespace {

using flow::kAxisFrequencies;
using flow::kGaborRadius;

// A tile of the subband grid. It has as many points as the pixels under it have columns.
constexpr int kSubbandTileWidth = kWarp;
constexpr int kSubbandTileHeight = 5;
constexpr int kSubbandThreads = kSubbandTileWidth * kSubbandTileHeight;
constexpr int kTaps = 2 * kGaborRadius + 1;
constexpr int kPixelRows = (kSubbandTileHeight - 1) * kFlowGridStep + kTaps;
static_assert((kSubbandTileWidth - 1) * kFlowGridStep + round_up(kTaps, 4) <= kSubbandThreads);

/// A complex number: the responses to the cosine and to the sine.
struct Response {
  float cosine;
  float sine;
};

__device__ Response respond(const flow::GaborTaps& taps, int frequency, const float* centre) {
  Response response{taps.cosine[frequency].at[0] * centre[0], 0};
#pragma unroll
  for (int t = 1; t <= kGaborRadius; ++t) {
    response.cosine += taps.cosine[frequency].at[t] * (centre[t] + centre[-t]);
    if (frequency != 0) response.sine += taps.sine[frequency].at[t] * (centre[t] - centre[-t]);
  }
  return response;
}

/// `row` is aligned for four floats at a time, which also avoids bank conflicts.
__device__ Response respond_across(const flow::GaborTaps& taps, int frequency, const float* row) {
  float pixels[round_up(kTaps, 4)];
#pragma unroll
  for (int i = 0; i < kTaps; i += 4) {
    const float4 four = *reinterpret_cast<const float4*>(row + i);
    pixels[i] = four.x;
    pixels[i + 1] = four.y;
    pixels[i + 2] = four.z;
    pixels[i + 3] = four.w;
  }
  return respond(taps, frequency, pixels + kGaborRadius);
}

__device__ float2 unit(float real, float imaginary) {
  const float scale =
      rsqrtf(real * real + imaginary * imaginary + flow::kMagnitudeFloor * flow::kMagnitudeFloor);
  return {real * scale, imaginary * scale};
}

/// Two layers of blocks a pair. A thread filters one column of pixels down, from registers, and
/// then one point of the grid across, from shared memory.
__global__ void __launch_bounds__(kSubbandThreads)
    gabor_subbands(const __grid_constant__ flow::GaborTaps taps, flow::Level level,
                   const __grid_constant__ PerFrame<FramePair> pairs, Planes<const float> warped,
                   Planes<float2> subbands) {
  __shared__ __align__(16) float cosines[kAxisFrequencies][kSubbandTileHeight][kSubbandThreads];
  __shared__ __align__(16) float sines[kAxisFrequencies - 1][kSubbandTileHeight][kSubbandThreads];
  const int pair = blockIdx.z / 2;
  const ImageView<const float> image =
      blockIdx.z % 2 == 0 ? level.detail_of(pairs.at[pair].from) : warped[pair];

  const int thread = threadIdx.y * kSubbandTileWidth + threadIdx.x;
  const int left =
      (static_cast<int>(blockIdx.x) * kSubbandTileWidth - 1) * kFlowGridStep - kGaborRadius;
  const int top =
      (static_cast<int>(blockIdx.y) * kSubbandTileHeight - 1) * kFlowGridStep - kGaborRadius;
  const bool inside = left + thread >= 0 && left + thread < image.size.width;
  const int stride = static_cast<int>(image.stride);
  float column[kPixelRows];
#pragma unroll
  for (int i = 0; i < kPixelRows; ++i) {
    const bool present = inside && top + i >= 0 && top + i < image.size.height;
    column[i] = present ? __ldg(image.data + ((top + i) * stride + left + thread)) : 0;
  }
#pragma unroll
  for (int row = 0; row < kSubbandTileHeight; ++row) {
#pragma unroll
    for (int frequency = 0; frequency < kAxisFrequencies; ++frequency) {
      const Response down = respond(taps, frequency, column + row * kFlowGridStep + kGaborRadius);
      cosines[frequency][row][thread] = down.cosine;
      if (frequency != 0) sines[frequency - 1][row][thread] = down.sine;
    }
  }
  __syncthreads();

  const int x = thread_column();
  const int y = thread_row();
  if (x >= subbands.size.width || y >= subbands.size.height) return;
  const Planes<float2> out = subbands.slice(blockIdx.z * flow::kOrientations, flow::kOrientations);
  const int first = threadIdx.x * kFlowGridStep;
#pragma unroll
  for (int down = 0; down < kAxisFrequencies; ++down) {
    const int across = kAxisFrequencies - 1 - down;
    const Response even = respond_across(taps, across, &cosines[down][threadIdx.y][first]);
    const Response odd =
        down == 0 ? Response{} : respond_across(taps, across, &sines[down - 1][threadIdx.y][first]);
    out[down](x, y) = unit(even.cosine - odd.sine, -even.sine - odd.cosine);
    if (down != 0 && across != 0) {  // Its mirror image.
      out[flow::kOrientations - down](x, y) = unit(even.cosine + odd.sine, even.sine - odd.cosine);
    }
  }
}

}  // namespace

void filter_subbands(cudaStream_t stream, const flow::GaborTaps& taps, const flow::Level& level,
                     const PerFrame<FramePair>& pairs, Planes<const float> warped,
                     Planes<float2> subbands) {
  gabor_subbands<<<tiles(subbands.size, kSubbandTileWidth, kSubbandTileHeight, 2 * warped.count),
                   dim3(kSubbandTileWidth, kSubbandTileHeight), 0, stream>>>(taps, level, pairs,
                                                                             warped, subbands);
}

}  // namespace pulvinar::kernels::cuda
