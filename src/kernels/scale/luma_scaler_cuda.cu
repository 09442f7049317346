#include <algorithm>
#include <cstdint>

#include "devices/cuda/status.h"
#include "kernels/scale/area_axis.h"
#include "kernels/scale/luma_scaler.h"

namespace pulvinar::kernels::cuda {
namespace {

constexpr int kScalerThreads = 128;
constexpr int kScalerBytesPerThread = 8;
constexpr int kStripWidth = kScalerThreads * kScalerBytesPerThread;
constexpr int kPicturesPerLaunch = 64;

/// Passed by value, so that a launch needs no upload.
struct Sources {
  const std::uint8_t* data[kPicturesPerLaunch];
  std::ptrdiff_t stride[kPicturesPerLaunch];
};

/// Eight bytes, in one access where that is allowed. Those past the row's end read as zero.
__device__ std::uint64_t load_bytes(const std::uint8_t* first, int left_in_row) {
  if (left_in_row >= kScalerBytesPerThread &&
      reinterpret_cast<std::uintptr_t>(first) % kScalerBytesPerThread == 0) {
    return *reinterpret_cast<const std::uint64_t*>(first);
  }
  std::uint64_t bytes = 0;
  for (int i = 0; i < min(left_in_row, kScalerBytesPerThread); ++i) {
    bytes |= std::uint64_t{first[i]} << (8 * i);
  }
  return bytes;
}

/// A block makes kScalerThreads pixels of one target row, and walks over their source in strips. In
/// a strip, each thread first averages eight source columns down into shared memory, and then adds
/// up those that its own pixel covers. The grid is (columns, rows, pictures).
__global__ void __launch_bounds__(kScalerThreads)
    scale_luma(const __grid_constant__ Sources sources, AreaAxis columns, AreaAxis rows,
               LumaRange range, Planes<float> luma) {
  __shared__ float means[kStripWidth];
  const int thread = threadIdx.x;
  const int left = blockIdx.x * kScalerThreads;
  const int x = left + thread;
  const int y = blockIdx.y;
  const bool inside = x < columns.target;
  const int first = inside ? columns.first(x) : 0;
  const int end = inside ? columns.end(x) : 0;
  const int block_first = columns.first(left) / kScalerBytesPerThread * kScalerBytesPerThread;
  const int block_end = columns.end(min(left + kScalerThreads, columns.target) - 1);
  const int top = rows.first(y);
  const int bottom = rows.end(y);

  float sum = 0;
  for (int strip = block_first; strip < block_end; strip += kStripWidth) {
    if (const int column = strip + thread * kScalerBytesPerThread; column < block_end) {
      float mean[kScalerBytesPerThread] = {};
      for (int row = top; row < bottom; ++row) {
        const std::uint64_t bytes =
            load_bytes(sources.data[blockIdx.z] + row * sources.stride[blockIdx.z] + column,
                       columns.source - column);
        const float weight = rows.weight(y, row);
        for (int i = 0; i < kScalerBytesPerThread; ++i) {
          mean[i] += weight * static_cast<std::uint8_t>(bytes >> (8 * i));
        }
      }
      for (int i = 0; i < kScalerBytesPerThread; ++i)
        means[thread * kScalerBytesPerThread + i] = mean[i];
    }
    __syncthreads();
    for (int from = max(first, strip); from < min(end, strip + kStripWidth); ++from) {
      sum += columns.weight(x, from) * means[from - strip];
    }
    __syncthreads();
  }
  if (inside) luma[blockIdx.z](x, y) = fminf(fmaxf((sum - range.black) * range.gain, 0), 255);
}

class CudaLumaScaler final : public LumaScaler {
 public:
  CudaLumaScaler(devices::Queue& queue, const PictureFormat& format)
      : queue_(queue), format_(format) {}

  void run(std::span<const Picture> pictures, Planes<float> luma) override {
    cudaStream_t stream = devices::cuda::activate(queue_);
    const AreaAxis columns{format_.size.width, luma.size.width};
    const AreaAxis rows{format_.size.height, luma.size.height};
    const int total = static_cast<int>(pictures.size());
    for (int first = 0; first < total; first += kPicturesPerLaunch) {
      const int count = std::min(total - first, kPicturesPerLaunch);
      Sources sources{};
      for (int i = 0; i < count; ++i) {
        sources.data[i] = pictures[first + i].luma.data;
        sources.stride[i] = pictures[first + i].luma.stride;
      }
      const dim3 grid(ceil_div(columns.target, kScalerThreads), rows.target, count);
      scale_luma<<<grid, kScalerThreads, 0, stream>>>(sources, columns, rows, luma_range(format_),
                                                      luma.slice(first, count));
    }
    devices::cuda::check_launch("scale pictures");
  }

 private:
  devices::Queue& queue_;
  PictureFormat format_;
};

}  // namespace

std::unique_ptr<LumaScaler> make_luma_scaler(devices::Queue& queue, const PictureFormat& format,
                                             Size /*analysis*/) {
  return std::make_unique<CudaLumaScaler>(queue, format);
}

}  // namespace pulvinar::kernels::cuda
