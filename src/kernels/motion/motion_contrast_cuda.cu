#include <cfloat>

#include "kernels/flow/flow_estimator.h"
#include "kernels/motion/camera_cuda.cuh"
#include "kernels/motion/motion_contrast.h"
#include "kernels/motion/shot_history.h"
#include "kernels/sampling.h"

namespace pulvinar::kernels::cuda {
namespace {

constexpr int kMotionWarps = 8;

/// One thread per point of the grid.
__global__ void measure_speeds(Planes<const float> flow, const camera::Motion* motions,
                               const std::uint8_t* cuts,
                               const __grid_constant__ PerFrame<SpeedSlot> slots) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= flow.size.width || y >= flow.size.height) return;
  const int frame = blockIdx.z;
  const SpeedSlot& slot = slots.at[frame];
  const camera::Terms terms = camera::terms_at(x, y, flow.size);
  const float2 pan{camera::dot(terms, motions[frame].right),
                   camera::dot(terms, motions[frame].down)};
  const float right = flow[2 * frame](x, y) - pan.x;
  const float down = flow[2 * frame + 1](x, y) - pan.y;
  const bool seen = camera::was_in_view(x, flow.size.width, pan.x) &&
                    camera::was_in_view(y, flow.size.height, pan.y);
  const float speed = seen ? slot.scale * sqrtf(right * right + down * down) : 0;
  slot.speeds[y * flow.size.width + x] =
      slot.first || cuts[frame] != 0 ? ShotHistory::kStartOfShot : speed;
}

/// One thread per point of the grid.
__global__ void take_medians(const __grid_constant__ PerFrame<SpeedSlot> slots,
                             Planes<float> medians) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= medians.size.width || y >= medians.size.height) return;
  const ShotHistory history(slots.at[blockIdx.z]);
  float sorted[kMedianFrames];
#pragma unroll
  for (int i = 0; i < kMedianFrames; ++i) {
    sorted[i] = i < history.count ? history.frames[i][y * medians.size.width + x] : FLT_MAX;
  }
#pragma unroll
  for (int step = 0; step < kSortingSteps; ++step) {
    const auto [low, high] = sorting_step(step);
    const float least = fminf(sorted[low], sorted[high]);
    sorted[high] = fmaxf(sorted[low], sorted[high]);
    sorted[low] = least;
  }
  float median = 0;
#pragma unroll
  for (int count = 1; count <= kMedianFrames; ++count) {  // So that `sorted` stays in registers.
    if (count == history.count) median = 0.5F * (sorted[(count - 1) / 2] + sorted[count / 2]);
  }
  medians[blockIdx.z](x, y) = median;
}

/// A thread has one column of the pixels between two rows of the grid.
__global__ void expand_grids(Planes<const float> grids, Planes<float> full) {
  const int x = thread_column();
  const int top = thread_row() * kFlowGridStep;
  if (x >= full.size.width || top >= full.size.height) return;
  const ImageView<const float> grid = grids[blockIdx.z];
  const Between column(static_cast<float>(x) / kFlowGridStep, grid.size.width);
  const auto in_row = [&](int y) {
    return mix(grid(column.before, y), grid(column.after, y), column.share);
  };
  const float above = in_row(thread_row());
  const float below = in_row(clamp_index(thread_row() + 1, grid.size.height));
#pragma unroll
  for (int i = 0; i < kFlowGridStep; ++i) {
    if (top + i >= full.size.height) break;
    full[blockIdx.z](x, top + i) = mix(above, below, static_cast<float>(i) / kFlowGridStep);
  }
}

class CudaMotionContrast final : public MotionContrast {
 public:
  CudaMotionContrast(devices::Queue& queue, Size size)
      : queue_(queue),
        motions_(queue.device().memory(), {1, 1}, kMostFrames),
        medians_(queue.device().memory(), size.decimated(kFlowGridStep), kMostFrames) {}

  ~CudaMotionContrast() override { drain(queue_); }

  [[nodiscard]] std::size_t speed_bytes() const override {
    return sizeof(float) * medians_.size().area();
  }

  void run(Planes<const float> flow, const std::uint8_t* cuts, std::span<const SpeedSlot> slots,
           Planes<float> maps) override {
    cudaStream_t stream = activate(queue_);
    for (int first = 0; first < maps.count; first += kMostFrames) {
      const int count = std::min(kMostFrames, maps.count - first);
      const Planes<const float> fields = flow.slice(2 * first, 2 * count);
      const PerFrame part(slots.subspan(first, count));
      const dim3 blocks = tiles(flow.size, kWarp, kMotionWarps, count);
      const dim3 threads(kWarp, kMotionWarps);
      fit_cameras(stream, fields, motions_.data());
      measure_speeds<<<blocks, threads, 0, stream>>>(fields, motions_.data(), cuts + first, part);
      take_medians<<<blocks, threads, 0, stream>>>(part, medians_.view());
      expand(medians_.view().slice(0, count), maps.slice(first, count));
    }
  }

  void expand(Planes<const float> grid, Planes<float> full) override {
    expand_grids<<<tiles(full.size, kWarp, kMotionWarps * kFlowGridStep, full.count),
                   dim3(kWarp, kMotionWarps), 0, activate(queue_)>>>(grid, full);
    check_launch("measure motion");
  }

 private:
  devices::Queue& queue_;
  devices::PlaneBatch<camera::Motion> motions_;
  devices::PlaneBatch<float> medians_;
};

}  // namespace

std::unique_ptr<MotionContrast> make_motion_contrast(devices::Queue& queue, Size size) {
  return std::make_unique<CudaMotionContrast>(queue, size);
}

}  // namespace pulvinar::kernels::cuda
