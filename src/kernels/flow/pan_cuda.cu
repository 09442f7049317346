#include "kernels/flow/steps_cuda.cuh"

namespace pulvinar::kernels::cuda {
namespace {

constexpr int kPanWarps = 32;

struct Thumbnails {
  float from[flow::kThumbnailSide * flow::kThumbnailSide];
  float to[flow::kThumbnailSide * flow::kThumbnailSide];
};

__device__ flow::LitSums sum_over_warp(flow::LitSums sums) {
  return {warp_sum(sums.count), warp_sum(sums.from), warp_sum(sums.to), warp_sum(sums.squares)};
}

/// Every thread gets the sums.
__device__ flow::LitSums load_thumbnails(ImageView<const float> from, ImageView<const float> to,
                                         Thumbnails& thumbnails) {
  __shared__ float4 of_warp[kPanWarps];
  flow::LitSums sums;
  for (int y = threadIdx.y; y < from.size.height; y += kPanWarps) {
    for (int x = threadIdx.x; x < from.size.width; x += kWarp) {
      const float a = thumbnails.from[y * from.size.width + x] = from(x, y);
      const float b = thumbnails.to[y * from.size.width + x] = to(x, y);
      if (fmaxf(a, b) <= flow::kBlack) continue;
      sums = {sums.count + 1, sums.from + a, sums.to + b, sums.squares + a * a + b * b};
    }
  }
  sums = sum_over_warp(sums);
  if (threadIdx.x == 0) of_warp[threadIdx.y] = {sums.count, sums.from, sums.to, sums.squares};
  __syncthreads();
  const float4 part = of_warp[threadIdx.x];
  return sum_over_warp({part.x, part.y, part.z, part.w});
}

__device__ float cost_of_shift(const Thumbnails& thumbnails, Size size, flow::Shift shift,
                               flow::PixelCost cost) {
  const int columns = size.width - abs(shift.x);
  const int rows = size.height - abs(shift.y);
  const float* from = thumbnails.from + max(0, -shift.y) * size.width + max(0, -shift.x);
  const float* to = thumbnails.to + max(0, shift.y) * size.width + max(0, shift.x);
  float sum = 0;
  for (int x = threadIdx.x; x < columns; x += kWarp) {
#pragma unroll 4
    for (int y = 0; y < rows; ++y) {
      const float a = from[y * size.width + x];
      const float b = to[y * size.width + x];
      const float capped = __saturatef(fabsf(a - b - cost.offset) * cost.inverse_tolerance);
      sum += fmaxf(a, b) > flow::kBlack ? capped : 0;
    }
  }
  return warp_sum(sum) / static_cast<float>(rows * columns);
}

/// One block per pair, and one warp per shift.
__global__ void __launch_bounds__(kWarp* kPanWarps)
    search_pans(flow::Level coarsest, const __grid_constant__ PerFrame<FramePair> pairs,
                Planes<float> fields, CutEvidence* evidence) {
  __shared__ Thumbnails thumbnails;
  __shared__ float costs[flow::kMostShifts];
  const ImageView<const float> from = coarsest.shrunk_of(pairs.at[blockIdx.x].from);
  const ImageView<const float> to = coarsest.shrunk_of(pairs.at[blockIdx.x].to);
  const flow::LitSums sums = load_thumbnails(from, to, thumbnails);
  const flow::PixelCost cost = flow::pixel_cost(sums, sqrtf(flow::lit_variance(sums)));

  const flow::ShiftRange range(from.size);
  for (int i = threadIdx.y; i < range.count(); i += kPanWarps) {
    const float mean = cost_of_shift(thumbnails, from.size, range[i], cost);
    if (threadIdx.x == 0) costs[i] = mean;
  }
  __syncthreads();

  if (threadIdx.x != 0 || threadIdx.y != 0) return;
  const flow::Pan pan =
      flow::choose_pan(range, costs, sums.count / static_cast<float>(from.size.area()));
  fields.data[2 * blockIdx.x] = static_cast<float>(pan.shift.x);
  fields.data[2 * blockIdx.x + 1] = static_cast<float>(pan.shift.y);
  evidence[blockIdx.x] = {pan, {}};
}

__global__ void weigh_evidence(const CutEvidence* evidence, std::uint8_t* cuts) {
  cuts[threadIdx.x] = flow::is_cut(evidence[threadIdx.x].pan, evidence[threadIdx.x].agreement);
}

}  // namespace

void find_pans(cudaStream_t stream, const flow::Level& coarsest, const PerFrame<FramePair>& pairs,
               Planes<float> fields, CutEvidence* evidence) {
  search_pans<<<fields.count / 2, dim3(kWarp, kPanWarps), 0, stream>>>(coarsest, pairs, fields,
                                                                       evidence);
}

void decide_cuts(cudaStream_t stream, const CutEvidence* evidence, int count, std::uint8_t* cuts) {
  weigh_evidence<<<1, count, 0, stream>>>(evidence, cuts);
}

}  // namespace pulvinar::kernels::cuda
