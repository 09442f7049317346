#include <cuda_fp16.h>

#include "kernels/crop/input_rules.h"
#include "kernels/cuda/launch.cuh"

namespace pulvinar::kernels::cuda {
namespace {

/// As many as fit in a kernel's parameters.
struct InputWindows {
  static constexpr int kMost = 16;

  InputWindow at[kMost] = {};
};

__device__ float tent_mean(const crop::Channel& channel, int x, int y) {
  const crop::Tent columns = channel.columns(x);
  const crop::Tent rows = channel.rows(y);
  const int left = columns.first();
  const int right = columns.end();
  float across = 0;
  for (int column = left; column < right; ++column) across += columns.weight(column);
  float sum = 0;
  float down = 0;
  for (int row = rows.first(), bottom = rows.end(); row < bottom; ++row) {
    const std::uint8_t* samples = channel.plane.row(row);
    float in_row = 0;
    for (int column = left; column < right; ++column) {
      in_row += columns.weight(column) * samples[column * channel.step];
    }
    sum += rows.weight(row) * in_row;
    down += rows.weight(row);
  }
  return sum / (across * down);
}

/// One thread per pixel of the input, and a layer of blocks per window.
template <class T>
__global__ void write_inputs(const __grid_constant__ InputWindows windows,
                             const __grid_constant__ InputFormat format, T* tensor) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= format.size.width || y >= format.size.height) return;
  const InputWindow& each = windows.at[blockIdx.z];
  const Rect target = each.target;
  crop::Levels rgb{format.padding, format.padding, format.padding};
  if (crop::is_within(target, x, y)) {
    const auto mean = [&](int channel) {
      return tent_mean({each.picture, channel, each.window, {target.width, target.height}},
                       x - target.x, y - target.y);
    };
    rgb = crop::to_rgb(each.picture.format, mean(0), mean(1), mean(2));
  }
  crop::store_input(format, rgb, tensor + blockIdx.z * 3 * format.size.area(), x, y);
}

template <class T>
__global__ void normalise_crops(Planes<const std::uint8_t> crops,
                                const __grid_constant__ InputFormat format, T* tensor) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= format.size.width || y >= format.size.height) return;
  const auto red = static_cast<int>(3 * blockIdx.z);
  crop::store_input(format, {crops[red](x, y), crops[red + 1](x, y), crops[red + 2](x, y)},
                    tensor + red * format.size.area(), x, y);
}

class CudaInputWriter final : public InputWriter {
 public:
  explicit CudaInputWriter(devices::Queue& queue) : queue_(queue) {}

  void run(std::span<const InputWindow> windows, const InputFormat& format,
           std::byte* tensor) override {
    for (std::size_t first = 0; first < windows.size(); first += InputWindows::kMost) {
      const int count = std::min<int>(windows.size() - first, InputWindows::kMost);
      InputWindows some;
      std::copy_n(&windows[first], count, some.at);
      launch(format, count, tensor + first * format.bytes(), [&](dim3 blocks, auto* images) {
        write_inputs<<<blocks, kBlock, 0, activate(queue_)>>>(some, format, images);
      });
    }
  }

  void normalise(Planes<const std::uint8_t> crops, const InputFormat& format,
                 std::byte* tensor) override {
    launch(format, crops.count / 3, tensor, [&](dim3 blocks, auto* images) {
      normalise_crops<<<blocks, kBlock, 0, activate(queue_)>>>(crops, format, images);
    });
  }

 private:
  static constexpr dim3 kBlock{kWarp, 8};

  /// Calls `kernel(blocks, images)` with the images as their own type.
  template <class Kernel>
  static void launch(const InputFormat& format, int count, std::byte* images,
                     const Kernel& kernel) {
    using Element = InputFormat::Element;
    const dim3 blocks = tiles(format.size, kBlock.x, kBlock.y, count);
    if (format.element == Element::float32) kernel(blocks, reinterpret_cast<float*>(images));
    if (format.element == Element::float16) kernel(blocks, reinterpret_cast<__half*>(images));
    if (format.element == Element::uint8) kernel(blocks, reinterpret_cast<std::uint8_t*>(images));
    check_launch("write a network's input");
  }

  devices::Queue& queue_;
};

}  // namespace

std::unique_ptr<InputWriter> make_input_writer(devices::Queue& queue) {
  return std::make_unique<CudaInputWriter>(queue);
}

}  // namespace pulvinar::kernels::cuda
