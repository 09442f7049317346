#include <cmath>

#include "kernels/cuda/launch.cuh"
#include "kernels/hmax/patch_matcher.h"

namespace pulvinar::kernels::cuda {
namespace {

constexpr int kLocalOrientations = orientations_of(hmax::Variant::full);
constexpr int kLocalWarps = 8;

struct alignas(8) SparseValue {
  float value;
  int orientation;
};

struct SparsePatch {
  int side;
  hmax::Origin origin;
  int first_value;
};

/// The offset of a window among all those near a patch's origin, or -1 if they are fewer.
__device__ int nearby_corner(const hmax::Layout& layout, const SparsePatch& patch, int index) {
  for (int step = -hmax::kLevelReach; step <= hmax::kLevelReach; ++step) {
    const int level = patch.origin.level + step;
    const Rect area = hmax::search_area(layout, patch.side, patch.origin, level);
    if (index < area.width * area.height) {
      const int row = layout.cells.tops[level] + area.y + index / area.width;
      return row * layout.cells.whole.width + area.x + index % area.width;
    }
    index -= area.width * area.height;
  }
  return -1;
}

/// A warp has one patch in one picture, and its lanes take the few dozen windows.
__global__ void match_nearby(const __grid_constant__ hmax::Layout layout,
                             ImageView<const SparsePatch> patches, const SparseValue* values,
                             Planes<const float> cells, ImageView<float> responses) {
  const int index = blockIdx.x * kLocalWarps + threadIdx.y;
  if (index >= patches.size.width) return;
  const SparsePatch patch = patches.data[index];
  const float* picture = cells[blockIdx.y * kLocalOrientations].data;
  const auto [width, height] = cells.size;
  float least = INFINITY;
  for (int window = threadIdx.x;; window += kWarp) {
    const int corner = nearby_corner(layout, patch, window);
    if (corner < 0) break;
    const SparseValue* next = values + patch.first_value;
    float distance = 0;
    for (int y = 0; y < patch.side; ++y) {
#pragma unroll 4
      for (int x = 0; x < patch.side; ++x) {
        const SparseValue wanted = *next++;
        const float apart =
            __ldg(picture + corner + (wanted.orientation * height + y) * width + x) - wanted.value;
        distance += apart * apart;
      }
    }
    least = fminf(least, distance);
  }
  const float response = warp_max(expf(hmax::log_response(least, patch.side)));
  if (threadIdx.x == 0) responses(index, blockIdx.y) = response;
}

class CudaLocalMatcher final : public PatchMatcher {
 public:
  CudaLocalMatcher(devices::Queue& queue, std::span<const hmax::Patch> patches) : queue_(queue) {
    std::vector<SparsePatch> entries;
    std::vector<SparseValue> values;
    for (const hmax::Patch& patch : patches) {
      entries.push_back({patch.side, patch.origin, static_cast<int>(values.size())});
      for (std::size_t i = 0; i < patch.values.size(); ++i) {
        values.push_back({patch.values[i], patch.orientations[i]});
      }
    }
    patches_ = upload_table(queue, entries);
    values_ = upload_table(queue, values);
  }

  ~CudaLocalMatcher() override { drain(queue_); }

  void run(const hmax::Layout& layout, Planes<const float> cells,
           ImageView<float> responses) override {
    const dim3 grid(ceil_div(patches_.size().width, kLocalWarps), responses.size.height);
    match_nearby<<<grid, dim3(kWarp, kLocalWarps), 0, activate(queue_)>>>(
        layout, patches_[0], values_.data(), cells, responses);
    check_launch("match HMAX's sparse patches");
  }

 private:
  devices::Queue& queue_;
  devices::PlaneBatch<SparsePatch> patches_;
  devices::PlaneBatch<SparseValue> values_;
};

}  // namespace

std::unique_ptr<PatchMatcher> make_local_matcher(devices::Queue& queue,
                                                 std::span<const hmax::Patch> patches) {
  return std::make_unique<CudaLocalMatcher>(queue, patches);
}

}  // namespace pulvinar::kernels::cuda
