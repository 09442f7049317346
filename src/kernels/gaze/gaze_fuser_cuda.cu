#include <cfloat>

#include "kernels/cuda/block_reduce.cuh"
#include "kernels/cuda/blur.cuh"
#include "kernels/gaze/cells.h"
#include "kernels/gaze/fusion_rules.h"

namespace pulvinar::kernels::cuda {
namespace {

constexpr int kGazeWarps = 8;
constexpr int kFrameThreads = 512;

/// One thread per cell. Writes the frame's memory, and planes of `cells`: the frames' dynamic ones,
/// and then their static ones, if there are such maps.
__global__ void gather_cells(PathwayMaps maps,
                             const __grid_constant__ PerFrame<GazeMemory> memories,
                             Planes<float> cells) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= cells.size.width || y >= cells.size.height) return;
  const int frame = blockIdx.z;
  const gaze::Span columns(x, cells.size.width, maps.moving.size.width);
  const gaze::Span rows(y, cells.size.height, maps.moving.size.height);
  if (maps.still.count > 0) {
    cells[gridDim.z + frame](x, y) = gaze::mean_of(maps.still[frame], columns, rows);
  }
  cells[frame](x, y) =
      gaze::cells_per_pixel(maps.moving.size) * gaze::mean_of(maps.moving[frame], columns, rows);
  float* memory = memories.at[frame].own;
  memory[y * cells.size.width + x] = maps.appearance[frame](x, y);
  if (x == 0 && y == 0) memory[cells.size.area()] = maps.cuts[frame];
}

__global__ void __launch_bounds__(kBlurThreads)
    blur_cells(Planes<const float> sharp, Taps<gaze::kBlurRadius> taps, Planes<float> cells) {
  blur_tile(sharp[blockIdx.z], taps,
            [&](int x, int y, float value) { cells[blockIdx.z](x, y) = value; });
}

/// Turns a block's logits into densities in place, and returns their mean.
__device__ float exponentiate(float* logits, int count) {
  float highest = -FLT_MAX;
  for (int i = threadIdx.x; i < count; i += kFrameThreads) highest = fmaxf(highest, logits[i]);
  highest = block_max<kFrameThreads>(highest);
  float sum = 0;
  for (int i = threadIdx.x; i < count; i += kFrameThreads) {
    sum += logits[i] = expf(fmaxf(logits[i] - highest, -gaze::kLogitRange));
  }
  return block_sum<kFrameThreads>(sum) / count;
}

/// One block per frame. A thread has the same cells in every pass.
__global__ void __launch_bounds__(kFrameThreads)
    find_densities(Planes<const float> cells, GazeWeights weights, int steady_frames,
                   const float* centre, const __grid_constant__ PerFrame<GazeMemory> memories,
                   Planes<float> densities) {
  const Size grid = cells.size;
  const int count = grid.width * grid.height;
  const float* moving = cells[blockIdx.x].data;
  const float* still = cells[gridDim.x + blockIdx.x].data;
  float* out = densities[blockIdx.x].data;

  float sum = 0;
  for (int i = threadIdx.x; i < count; i += kFrameThreads) sum += moving[i];
  const float knee =
      weights.moving_knee + weights.moving_share * block_sum<kFrameThreads>(sum) / count;

  const GazeMemory& memory = memories.at[blockIdx.x];
  const auto steadying = gaze::steadying_weights(memory, steady_frames, grid);
  for (int i = threadIdx.x; i < count; i += kFrameThreads) {
    out[i] = weights.appearance * gaze::steadied(memory, steadying, i) +
             (weights.still == 0 ? 0 : weights.still * log1pf(still[i] / weights.still_knee)) +
             weights.moving * log1pf(moving[i] / knee) -
             gaze::centre_pull(weights, i % grid.width, i / grid.width, grid);
  }
  const float gain = (1 - weights.centre_share) / exponentiate(out, count);
  for (int i = threadIdx.x; i < count; i += kFrameThreads) out[i] = gain * out[i] + centre[i];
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
  CudaGazeFuser(devices::Queue& queue, Size size, const GazeWeights& weights, int steady_frames)
      : queue_(queue),
        weights_(weights),
        steady_frames_(steady_frames),
        sharp_(queue.device().memory(), gaze::cell_grid(size), 2 * kMostFrames),
        cells_(queue.device().memory(), sharp_.size(), 2 * kMostFrames),
        densities_(queue.device().memory(), sharp_.size(), kMostFrames),
        centre_(upload_table(queue, gaze::centre_density(weights, sharp_.size()))) {}

  ~CudaGazeFuser() override { drain(queue_); }

  void run(const PathwayMaps& maps, std::span<const GazeMemory> memories,
           Planes<float> gaze) override {
    cudaStream_t stream = activate(queue_);
    const dim3 threads(kWarp, kGazeWarps);
    for (int first = 0; first < gaze.count; first += kMostFrames) {
      const int count = std::min(kMostFrames, gaze.count - first);
      const PerFrame part(memories.subspan(first, count));
      const PathwayMaps some{
          weights_.still == 0 ? Planes<const float>{} : maps.still.slice(first, count),
          maps.moving.slice(first, count), maps.appearance.slice(first, count), maps.cuts + first};
      gather_cells<<<tiles(cells_.size(), kWarp, kGazeWarps, count), threads, 0, stream>>>(
          some, part, sharp_.view());
      blur_cells<<<blur_tiles(cells_.size(), count + some.still.count), kBlurThreads, 0, stream>>>(
          sharp_.view(), taps_, cells_.view());
      find_densities<<<count, kFrameThreads, 0, stream>>>(cells_.view(), weights_, steady_frames_,
                                                          centre_.data(), part, densities_.view());
      enlarge_densities<<<tiles(gaze.size, kWarp, kGazeWarps, count), threads, 0, stream>>>(
          densities_.view(), gaze.slice(first, count));
    }
    check_launch("fuse the gaze model's maps");
  }

 private:
  devices::Queue& queue_;
  GazeWeights weights_;
  int steady_frames_;
  Taps<gaze::kBlurRadius> taps_ = gaussian_taps<gaze::kBlurRadius>(gaze::kBlurSigma);
  devices::PlaneBatch<float> sharp_;
  devices::PlaneBatch<float> cells_;
  devices::PlaneBatch<float> densities_;
  devices::PlaneBatch<float> centre_;
};

}  // namespace

std::unique_ptr<GazeFuser> make_gaze_fuser(devices::Queue& queue, Size size,
                                           const GazeWeights& weights, int steady_frames) {
  return std::make_unique<CudaGazeFuser>(queue, size, weights, steady_frames);
}

}  // namespace pulvinar::kernels::cuda
