#include <cfloat>
#include <functional>

#include "kernels/cuda/blur.cuh"
#include "kernels/gaze/cells.h"
#include "kernels/gaze/fusion_rules.h"

namespace pulvinar::kernels::cuda {
namespace {

constexpr int kGazeWarps = 8;
constexpr int kFrameThreads = 512;

/// One thread per cell. Writes two planes of `cells` a frame, and the frame's memory.
__global__ void gather_cells(PathwayMaps maps, const __grid_constant__ PerFrame<GazeSlot> slots,
                             Planes<float> cells) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= cells.size.width || y >= cells.size.height) return;
  const int frame = blockIdx.z;
  const gaze::Span columns(x, cells.size.width, maps.moving.size.width);
  const gaze::Span rows(y, cells.size.height, maps.moving.size.height);
  cells[2 * frame](x, y) =
      maps.still.count == 0 ? 0 : gaze::mean_of(maps.still[frame], columns, rows);
  cells[2 * frame + 1](x, y) =
      gaze::cells_per_pixel(maps.moving.size) * gaze::mean_of(maps.moving[frame], columns, rows);
  float* memory = slots.at[frame].memory;
  memory[y * cells.size.width + x] = maps.appearance[frame](x, y);
  if (x == 0 && y == 0) memory[cells.size.area()] = maps.cuts[frame];
}

__global__ void __launch_bounds__(kBlurThreads)
    blur_cells(Planes<const float> sharp, Taps<gaze::kBlurRadius> taps, Planes<float> cells) {
  blur_tile(sharp[blockIdx.z], taps,
            [&](int x, int y, float value) { cells[blockIdx.z](x, y) = value; });
}

/// Every thread gets the result.
template <class Combine>
__device__ float over_block(float value, Combine combine) {
  __shared__ float of_warp[kFrameThreads / kWarp];
  for (int step = kWarp / 2; step > 0; step /= 2) {
    value = combine(value, __shfl_xor_sync(~0U, value, step));
  }
  __syncthreads();
  if (threadIdx.x % kWarp == 0) of_warp[threadIdx.x / kWarp] = value;
  __syncthreads();
  value = of_warp[0];
  for (int warp = 1; warp < kFrameThreads / kWarp; ++warp) value = combine(value, of_warp[warp]);
  return value;
}

/// Turns a block's logits into densities in place, and returns their mean.
__device__ float exponentiate(float* logits, int count) {
  float highest = -FLT_MAX;
  for (int i = threadIdx.x; i < count; i += kFrameThreads) highest = fmaxf(highest, logits[i]);
  highest = over_block(highest, [](float a, float b) { return fmaxf(a, b); });
  float sum = 0;
  for (int i = threadIdx.x; i < count; i += kFrameThreads) {
    sum += logits[i] = expf(fmaxf(logits[i] - highest, -gaze::kLogitRange));
  }
  return over_block(sum, std::plus<>()) / count;
}

/// One block per frame. A thread has the same cells in every pass.
__global__ void __launch_bounds__(kFrameThreads)
    find_densities(Planes<const float> cells, GazeWeights weights, const float* resting,
                   const __grid_constant__ PerFrame<GazeSlot> slots, Planes<float> densities) {
  const Size grid = cells.size;
  const int count = grid.width * grid.height;
  const float* still = cells[2 * blockIdx.x].data;
  const float* moving = cells[2 * blockIdx.x + 1].data;
  float* out = densities[blockIdx.x].data;

  float sum = 0;
  for (int i = threadIdx.x; i < count; i += kFrameThreads) sum += moving[i];
  const float knee =
      weights.moving_knee + weights.moving_share * over_block(sum, std::plus<>()) / count;

  const GazeSlot& slot = slots.at[blockIdx.x];
  const auto steadying = gaze::steadying_weights(slot, grid);
  for (int i = threadIdx.x; i < count; i += kFrameThreads) {
    out[i] = weights.appearance * gaze::steadied(slot, steadying, i) +
             weights.still * log1pf(still[i] / weights.still_knee) +
             weights.moving * log1pf(moving[i] / knee) -
             gaze::centre_pull(weights, i % grid.width, i / grid.width, grid);
  }
  const float gain = (1 - weights.resting_share) / exponentiate(out, count);
  for (int i = threadIdx.x; i < count; i += kFrameThreads) out[i] = gain * out[i] + resting[i];
}

/// One thread per pixel.
__global__ void enlarge_densities(Planes<const float> densities, Planes<float> maps) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= maps.size.width || y >= maps.size.height) return;
  const ImageView<const float> cells = densities[blockIdx.z];
  const Between column = gaze::among_cells(x, maps.size.width, cells.size.width);
  const Between row = gaze::among_cells(y, maps.size.height, cells.size.height);
  const auto in_row = [&](int index) {
    return mix(cells(column.before, index), cells(column.after, index), column.share);
  };
  maps[blockIdx.z](x, y) = mix(in_row(row.before), in_row(row.after), row.share);
}

class CudaGazeFuser final : public GazeFuser {
 public:
  CudaGazeFuser(devices::Queue& queue, Size size, const GazeWeights& weights)
      : queue_(queue),
        weights_(weights),
        sharp_(queue.device().memory(), gaze::cell_grid(size), 2 * kMostFrames),
        cells_(queue.device().memory(), sharp_.size(), 2 * kMostFrames),
        densities_(queue.device().memory(), sharp_.size(), kMostFrames),
        resting_(upload_table(queue, gaze::resting_density(weights, sharp_.size()))) {}

  ~CudaGazeFuser() override { drain(queue_); }

  [[nodiscard]] std::size_t memory_bytes() const override {
    return sizeof(float) * gaze::memory_floats(cells_.size());
  }

  void run(const PathwayMaps& maps, std::span<const GazeSlot> slots, Planes<float> gaze) override {
    cudaStream_t stream = activate(queue_);
    const dim3 threads(kWarp, kGazeWarps);
    for (int first = 0; first < gaze.count; first += kMostFrames) {
      const int count = std::min(kMostFrames, gaze.count - first);
      const PerFrame part(slots.subspan(first, count));
      const PathwayMaps some{
          weights_.still == 0 ? Planes<const float>{} : maps.still.slice(first, count),
          maps.moving.slice(first, count), maps.appearance.slice(first, count), maps.cuts + first};
      gather_cells<<<tiles(cells_.size(), kWarp, kGazeWarps, count), threads, 0, stream>>>(
          some, part, sharp_.view());
      blur_cells<<<blur_tiles(cells_.size(), 2 * count), kBlurThreads, 0, stream>>>(
          sharp_.view(), taps_, cells_.view());
      find_densities<<<count, kFrameThreads, 0, stream>>>(cells_.view(), weights_, resting_.data(),
                                                          part, densities_.view());
      enlarge_densities<<<tiles(gaze.size, kWarp, kGazeWarps, count), threads, 0, stream>>>(
          densities_.view(), gaze.slice(first, count));
    }
    check_launch("fuse the gaze model's maps");
  }

 private:
  devices::Queue& queue_;
  GazeWeights weights_;
  Taps<gaze::kBlurRadius> taps_ = gaussian_taps<gaze::kBlurRadius>(gaze::kBlurSigma);
  devices::PlaneBatch<float> sharp_;
  devices::PlaneBatch<float> cells_;
  devices::PlaneBatch<float> densities_;
  devices::PlaneBatch<float> resting_;
};

}  // namespace

std::unique_ptr<GazeFuser> make_gaze_fuser(devices::Queue& queue, Size size,
                                           const GazeWeights& weights) {
  return std::make_unique<CudaGazeFuser>(queue, size, weights);
}

}  // namespace pulvinar::kernels::cuda
