#include "kernels/cuda/blur.cuh"
#include "kernels/flow/steps_cuda.cuh"

namespace pulvinar::kernels::cuda {
namespace {

/// The finest level reads `luma`; the others read what the `finer` level shrank.
__global__ void __launch_bounds__(kBlurThreads)
    build_level(Planes<const float> luma, flow::Level finer, flow::Level level,
                Taps<flow::kRetinaRadius> retina, Taps<flow::kShrinkRadius> shrink,
                const __grid_constant__ PerFrame<float*> prepared) {
  float* frame = prepared.at[blockIdx.z];
  const ImageView<const float> image =
      luma.data != nullptr ? luma[blockIdx.z] : finer.shrunk_of<const float>(frame);
  const ImageView<float> detail = level.detail_of(frame);
  const ImageView<float> shrunk = level.shrunk_of(frame);
  blur_tile(image, retina,
            [&](int x, int y, float blurred) { detail(x, y) = __ldg(&image(x, y)) - blurred; });
  blur_tile<2>(image, shrink, [&](int x, int y, float blurred) { shrunk(x / 2, y / 2) = blurred; });
}

constexpr int kCoarserStep = 2 * kFlowGridStep;
constexpr int kWarpsDown = 4;

/// A thread has one column of the rows between two rows of the coarser field.
__global__ void __launch_bounds__(kWarp* kWarpsDown)
    warp_details(flow::Level level, const __grid_constant__ PerFrame<FramePair> pairs,
                 Planes<const float> coarser, Planes<float> warped) {
  const int x = thread_column();
  const int top = thread_row() * kCoarserStep;
  if (x >= level.size.width || top >= level.size.height) return;
  const auto motion = [&](int axis, int row) {
    return 2 * sample_bilinear(coarser[2 * blockIdx.z + axis], static_cast<float>(x) / kCoarserStep,
                               static_cast<float>(row));
  };
  const float2 above{motion(0, thread_row()), motion(1, thread_row())};
  const float2 below{motion(0, thread_row() + 1), motion(1, thread_row() + 1)};
  const ImageView<const float> image = level.detail_of(pairs.at[blockIdx.z].to);
  float values[kCoarserStep];
#pragma unroll
  for (int i = 0; i < kCoarserStep; ++i) {
    const float share = static_cast<float>(i) / kCoarserStep;
    values[i] = sample_bilinear(image, static_cast<float>(x) + mix(above.x, below.x, share),
                                static_cast<float>(top + i) + mix(above.y, below.y, share));
  }
#pragma unroll
  for (int i = 0; i < kCoarserStep; ++i) {
    if (top + i < level.size.height) warped[blockIdx.z](x, top + i) = values[i];
  }
}

__global__ void __launch_bounds__(kBlurThreads)
    smooth_fields(Planes<const float> rough, Taps<flow::kSmoothingRadius> taps,
                  Planes<float> smooth) {
  blur_tile(rough[blockIdx.z], taps,
            [&](int x, int y, float blurred) { smooth[blockIdx.z](x, y) = blurred; });
}

}  // namespace

void build_pyramids(cudaStream_t stream, const flow::Design& design, Planes<const float> luma,
                    const PerFrame<float*>& prepared) {
  flow::Level finer;
  for (const flow::Level& level : design.levels) {
    build_level<<<blur_tiles(level.size, luma.count), kBlurThreads, 0, stream>>>(
        luma, finer, level, design.retina, design.shrink, prepared);
    luma.data = nullptr;
    finer = level;
  }
}

void warp(cudaStream_t stream, const flow::Level& level, const PerFrame<FramePair>& pairs,
          Planes<const float> coarser, Planes<float> warped) {
  warp_details<<<tiles(level.size, kWarp, kWarpsDown * kCoarserStep, warped.count),
                 dim3(kWarp, kWarpsDown), 0, stream>>>(level, pairs, coarser, warped);
}

void smooth_flow(cudaStream_t stream, const Taps<flow::kSmoothingRadius>& taps,
                 Planes<const float> rough, Planes<float> smooth) {
  smooth_fields<<<blur_tiles(rough.size, rough.count), kBlurThreads, 0, stream>>>(rough, taps,
                                                                                  smooth);
}

}  // namespace pulvinar::kernels::cuda
