#include "kernels/cuda/launch.cuh"
#include "kernels/fusion/map_fuser.h"

namespace pulvinar::kernels::cuda {
namespace {

constexpr int kFusionThreads = 256;
constexpr int kFusionWarps = kFusionThreads / kWarp;
constexpr int kParts = kWarp;  // Each frame is summarised in this many parts.
constexpr int kFusionPixelsEach = 8;

/// Sums of the dynamic map's powers, in double precision as central moments cancel most of them.
struct Summary {
  double first;
  double second;
  double third;
  float static_maximum;
};

struct Weights {
  float alpha;
  float beta;
};

__device__ Summary over_warp(const Summary& own) {
  return {warp_sum(own.first), warp_sum(own.second), warp_sum(own.third),
          warp_max(own.static_maximum)};
}

/// A row of `kParts` blocks a frame.
__global__ void __launch_bounds__(kFusionThreads)
    summarise(Planes<const float> static_maps, Planes<const float> dynamic_maps, Summary* parts) {
  __shared__ Summary of_warp[kFusionWarps];
  const float* still = static_maps[blockIdx.y].data;
  const float* moving = dynamic_maps[blockIdx.y].data;
  const int pixels = static_maps.size.width * static_maps.size.height;
  Summary own{};
#pragma unroll 8
  for (int i = thread_column(); i < pixels; i += kParts * kFusionThreads) {
    const double value = __ldg(moving + i);
    own.first += value;
    own.second += value * value;
    own.third += value * value * value;
    own.static_maximum = fmaxf(own.static_maximum, __ldg(still + i));
  }
  own = over_warp(own);
  if (threadIdx.x % kWarp == 0) of_warp[threadIdx.x / kWarp] = own;
  __syncthreads();
  if (threadIdx.x >= kWarp) return;
  own = over_warp(threadIdx.x < kFusionWarps ? of_warp[threadIdx.x] : Summary{});
  if (threadIdx.x == 0) parts[blockIdx.y * kParts + blockIdx.x] = own;
}

/// One warp per frame.
__global__ void weigh(const Summary* parts, double pixels, Weights* weights) {
  const Summary total = over_warp(parts[blockIdx.x * kParts + threadIdx.x]);
  if (threadIdx.x != 0) return;
  const double mean = total.first / pixels;
  const double variance = fmax(total.second / pixels - mean * mean, 0.0);
  const double third = total.third / pixels - 3 * mean * variance - mean * mean * mean;
  const double floored = variance + kVarianceFloor;
  weights[blockIdx.x] = {total.static_maximum,
                         static_cast<float>(fmax(third / (floored * sqrt(floored)), 0.0))};
}

/// One row of blocks per frame.
__global__ void __launch_bounds__(kFusionThreads)
    fuse(Planes<const float> static_maps, Planes<const float> dynamic_maps, const Weights* weights,
         Planes<float> fused) {
  const Weights weight = weights[blockIdx.y];
  const int pixels = fused.size.width * fused.size.height;
#pragma unroll
  for (int turn = 0; turn < kFusionPixelsEach; ++turn) {
    const int i = (blockIdx.x * kFusionPixelsEach + turn) * kFusionThreads + threadIdx.x;
    if (i >= pixels) continue;
    const float still = weight.alpha * __ldg(static_maps[blockIdx.y].data + i);
    const float moving = weight.beta * __ldg(dynamic_maps[blockIdx.y].data + i);
    fused[blockIdx.y].data[i] = still * moving + (still + moving);
  }
}

class CudaMapFuser final : public MapFuser {
 public:
  explicit CudaMapFuser(devices::Queue& queue)
      : queue_(queue),
        parts_(queue.device().memory(), {kParts, 1}, kMostFrames),
        weights_(queue.device().memory(), {1, 1}, kMostFrames) {}

  ~CudaMapFuser() override { drain(queue_); }

  void run(Planes<const float> static_maps, Planes<const float> dynamic_maps,
           Planes<float> fused) override {
    cudaStream_t stream = activate(queue_);
    const int pixels = fused.size.width * fused.size.height;
    for (int first = 0; first < fused.count; first += kMostFrames) {
      const int count = std::min(kMostFrames, fused.count - first);
      const Planes<const float> still = static_maps.slice(first, count);
      const Planes<const float> moving = dynamic_maps.slice(first, count);
      summarise<<<dim3(kParts, count), kFusionThreads, 0, stream>>>(still, moving, parts_.data());
      weigh<<<count, kWarp, 0, stream>>>(parts_.data(), pixels, weights_.data());
      fuse<<<dim3(ceil_div(pixels, kFusionThreads * kFusionPixelsEach), count), kFusionThreads, 0,
             stream>>>(still, moving, weights_.data(), fused.slice(first, count));
    }
    check_launch("fuse maps");
  }

 private:
  devices::Queue& queue_;
  devices::PlaneBatch<Summary> parts_;
  devices::PlaneBatch<Weights> weights_;
};

}  // namespace

std::unique_ptr<MapFuser> make_map_fuser(devices::Queue& queue, Size /*size*/) {
  return std::make_unique<CudaMapFuser>(queue);
}

}  // namespace pulvinar::kernels::cuda
