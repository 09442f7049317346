#include "kernels/cuda/launch.cuh"
#include "kernels/gaze/cells.h"
#include "kernels/gaze/color_sampler.h"

namespace pulvinar::kernels::cuda {
namespace {

using gaze::kColorSamples;

constexpr int kSamplerWarps = 4;

/// One thread per cell, and a layer of blocks each for Cb and Cr.
__global__ void sample_color(Picture picture, Planes<float> color) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= color.size.width || y >= color.size.height) return;
  const ImageView<const std::uint8_t> plane = blockIdx.z == 0 ? picture.cb : picture.cr;
  int sum = 0;
#pragma unroll
  for (int i = 0; i < kColorSamples * kColorSamples; ++i) {
    const int column = gaze::color_sample(x * kColorSamples + i % kColorSamples, color.size.width,
                                          plane.size.width);
    const int row = gaze::color_sample(y * kColorSamples + i / kColorSamples, color.size.height,
                                       plane.size.height);
    sum += plane(column * picture.format.chroma_step(), row);
  }
  color[blockIdx.z](x, y) = gaze::color_input(sum, picture.format);
}

class CudaColorSampler final : public ColorSampler {
 public:
  explicit CudaColorSampler(devices::Queue& queue) : queue_(queue) {}

  void run(const Picture& picture, Planes<float> color) override {
    sample_color<<<tiles(color.size, kWarp, kSamplerWarps, 2), dim3(kWarp, kSamplerWarps), 0,
                   activate(queue_)>>>(picture, color);
    check_launch("sample colour");
  }

 private:
  devices::Queue& queue_;
};

}  // namespace

std::unique_ptr<ColorSampler> make_color_sampler(devices::Queue& queue) {
  return std::make_unique<CudaColorSampler>(queue);
}

}  // namespace pulvinar::kernels::cuda
