#include "kernels/cuda/launch.cuh"
#include "kernels/rgb/rgb_pixel.h"

// One thread per pixel. A warp is one run of a row, so its bytes share a few cache lines.
namespace pulvinar::kernels::cuda {
namespace {

constexpr int kTileRows = 8;

__global__ void convert_to_ycbcr(RgbPicture source, Picture target) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= target.format.size.width || y >= target.format.size.height) return;
  rgb::pixel_to_ycbcr(source, target, x, y);
}

__global__ void convert_to_rgb(Picture source, RgbPicture original, bool keep_unchanged,
                               RgbPicture target) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= source.format.size.width || y >= source.format.size.height) return;
  rgb::pixel_to_rgb(source, original, keep_unchanged, target, x, y);
}

class CudaRgbConverter final : public RgbConverter {
 public:
  explicit CudaRgbConverter(devices::Queue& queue) : queue_(queue) {}

  void to_ycbcr(const RgbPicture& source, const Picture& target) override {
    const dim3 blocks = tiles(target.format.size, kWarp, kTileRows, 1);
    convert_to_ycbcr<<<blocks, dim3(kWarp, kTileRows), 0, activate(queue_)>>>(source, target);
    check_launch("convert from RGB");
  }

  void to_rgb(const Picture& source, const RgbPicture& original, bool keep_unchanged,
              const RgbPicture& target) override {
    const dim3 blocks = tiles(source.format.size, kWarp, kTileRows, 1);
    convert_to_rgb<<<blocks, dim3(kWarp, kTileRows), 0, activate(queue_)>>>(source, original,
                                                                            keep_unchanged, target);
    check_launch("convert to RGB");
  }

 private:
  devices::Queue& queue_;
};

}  // namespace

std::unique_ptr<RgbConverter> make_rgb_converter(devices::Queue& queue) {
  return std::make_unique<CudaRgbConverter>(queue);
}

}  // namespace pulvinar::kernels::cuda
