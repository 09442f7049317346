#include "kernels/crop/crop_rules.h"
#include "kernels/crop/cropper.h"
#include "kernels/cuda/launch.cuh"

// One warp per crop pixel, since a pixel may have thousands of samples, and the crops few pixels.
// Its lanes cover those samples as 8 columns by 4 rows.
namespace pulvinar::kernels::cuda {
namespace {

constexpr int kLaneColumns = 8;
constexpr int kLaneRows = kWarp / kLaneColumns;
constexpr int kPixelsPerBlock = 8;

/// Every lane gets the result.
__device__ float weighted_mean(const crop::Channel& channel, int x, int y) {
  const crop::Tent columns = channel.columns(x);
  const crop::Tent rows = channel.rows(y);
  const int lane = static_cast<int>(threadIdx.x);
  const int left = columns.first() + lane % kLaneColumns;
  const int right = columns.end();
  const int bottom = rows.end();
  float sum = 0;
  float total = 0;
  for (int row = rows.first() + lane / kLaneColumns; row < bottom; row += kLaneRows) {
    for (int column = left; column < right; column += kLaneColumns) {
      const float weight = rows.weight(row) * columns.weight(column);
      sum += weight * channel.plane(column * channel.step, row);
      total += weight;
    }
  }
  return warp_sum(sum) / warp_sum(total);
}

/// The grid is (runs of pixels across, rows, windows).
__global__ void crop_windows(Picture picture, const __grid_constant__ PerFrame<Rect> windows,
                             Planes<std::uint8_t> crops, int channels) {
  const int x = static_cast<int>(blockIdx.x * kPixelsPerBlock + threadIdx.y);
  const int y = static_cast<int>(blockIdx.y);
  const int index = static_cast<int>(blockIdx.z);
  if (x >= crops.size.width) return;  // Whole warps leave.
  const Rect window = windows.at[index];
  const float luma = weighted_mean({picture, 0, window, crops.size}, x, y);
  const float cb = channels == 1 ? 0 : weighted_mean({picture, 1, window, crops.size}, x, y);
  const float cr = channels == 1 ? 0 : weighted_mean({picture, 2, window, crops.size}, x, y);
  if (threadIdx.x != 0) return;
  crop::store_pixel(picture.format, luma, cb, cr, crops.slice(index * channels, channels), x, y);
}

class CudaCropper final : public Cropper {
 public:
  explicit CudaCropper(devices::Queue& queue) : queue_(queue) {}

  void run(const Picture& picture, std::span<const Rect> windows,
           Planes<std::uint8_t> crops) override {
    const int all = static_cast<int>(windows.size());
    for (int first = 0; first < all; first += kMostFrames) {
      const int count = std::min(all - first, kMostFrames);
      const int channels = crops.count / all;
      const dim3 blocks = tiles(crops.size, kPixelsPerBlock, 1, count);
      crop_windows<<<blocks, dim3(kWarp, kPixelsPerBlock), 0, activate(queue_)>>>(
          picture, PerFrame<Rect>(windows.subspan(first, count)),
          crops.slice(first * channels, count * channels), channels);
      check_launch("crop");
    }
  }

 private:
  devices::Queue& queue_;
};

}  // namespace

std::unique_ptr<Cropper> make_cropper(devices::Queue& queue) {
  return std::make_unique<CudaCropper>(queue);
}

}  // namespace pulvinar::kernels::cuda
