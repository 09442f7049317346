#include <limits>

#include "kernels/avc/cortex_kernels.h"
#include "kernels/avc/pyramid.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/expression/range_cuda.cuh"

namespace pulvinar::kernels::cuda {
namespace {

constexpr int kCortexThreads = 256;

/// One thread per pixel, and one row of blocks per image.
__global__ void __launch_bounds__(kCortexThreads)
    split_images(Planes<const std::uint8_t> rgb, const __grid_constant__ avc::ChannelPlanes out) {
  const std::ptrdiff_t pixels = rgb.size.area();
  const int i = thread_column();
  if (i >= pixels) return;
  const std::uint8_t* red = rgb[3 * blockIdx.y].data + i;
  const float r = red[0];
  const float g = red[pixels];
  const float b = red[2 * pixels];
#pragma unroll
  for (int channel = 0; channel < avc::kChannels; ++channel) {
    if (out[channel] == nullptr) continue;
    out[channel][blockIdx.y * pixels + i] = avc::channel_of(avc::Channel{channel}, r, g, b);
  }
}

struct BandsView {
  const avc::Band* each;
  const float* weights;
};

// These two have a thread for each pixel of `to`, and one layer of blocks per map.
constexpr int kBandRows = kCortexThreads / kWarp;

/// Row y of `to` is band y over the rows of `from`.
__global__ void __launch_bounds__(kCortexThreads)
    sum_down(BandsView bands, Planes<const float> from, bool less_first, Planes<float> to) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= to.size.width || y >= to.size.height) return;
  const ImageView<const float> map = from[blockIdx.z];
  to[blockIdx.z](x, y) = avc::band_sum(bands.each[y], bands.weights, map.data + x, map.stride,
                                       less_first ? map(0, 0) : 0);
}

/// Each `cells` rows have bands of their own, one for each column of `to`.
__global__ void __launch_bounds__(kCortexThreads)
    sum_along(BandsView bands, Planes<const float> from, int cells, Planes<float> to) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= to.size.width || y >= to.size.height) return;
  const avc::Band band = bands.each[y / cells * to.size.width + x];
  to[blockIdx.z](x, y) = avc::band_sum(band, bands.weights, from[blockIdx.z].row(y), 1, 0);
}

/// One block per map.
__global__ void __launch_bounds__(kCortexThreads)
    sum_contrasts(Planes<const float> levels, Planes<float> sums) {
  __shared__ float sum[avc::kMostCells * avc::kMostCells];
  const auto area = static_cast<int>(sums.size.area());
  for (int i = threadIdx.x; i < area; i += kCortexThreads) sum[i] = 0;
  for (int pair = 0; pair < avc::kContrasts; ++pair) {
    const auto contrast = [&](int i) {
      return avc::contrast_at(levels[blockIdx.x].data, area, pair, i);
    };
    const ValueRange range = block_range(area, contrast);
    for (int i = threadIdx.x; i < area; i += kCortexThreads) {
      sum[i] += avc::normalised(contrast(i), range.least, range.most);
    }
  }
  __syncthreads();
  const ValueRange range = block_range(area, [&](int i) { return sum[i]; });
  for (int i = threadIdx.x; i < area; i += kCortexThreads) {
    sums[blockIdx.x].data[i] = avc::normalised(sum[i], range.least, range.most);
  }
}

constexpr int kValuesEach = 32;
constexpr int kChunk = kCortexThreads * kValuesEach;
static_assert(kDescriptorLength <= kCortexThreads);

/// Keys are in the order of their values.
__device__ unsigned key_of(float value) {
  const unsigned bits = __float_as_uint(value);
  return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
}

__device__ float value_of(unsigned key) {
  return __uint_as_float(key >> 31 != 0 ? key ^ 1U << 31 : ~key);
}

/// A block keeps the highest values of a chunk of a row, in order. The grid is chunks x images x
/// rows an image. An image's results are side by side, as a row for the next round.
__global__ void __launch_bounds__(kCortexThreads)
    keep_highest(const float* rows, int length, float* out) {
  constexpr int kBits = 32;
  __shared__ int reaching[kBits];
  __shared__ int taken;
  __shared__ unsigned kept[kDescriptorLength];
  const float* row = rows + std::ptrdiff_t{length} * (blockIdx.z * gridDim.y + blockIdx.y);
  unsigned keys[kValuesEach];
#pragma unroll
  for (int i = 0; i < kValuesEach; ++i) {
    const int at = blockIdx.x * kChunk + i * kCortexThreads + threadIdx.x;
    keys[i] = key_of(at < length ? __ldg(row + at) : std::numeric_limits<float>::lowest());
  }
  if (threadIdx.x < kBits) reaching[threadIdx.x] = 0;
  if (threadIdx.x == 0) taken = 0;
  __syncthreads();

  // Finds, bit by bit, the highest threshold that enough keys reach.
  unsigned bar = 0;
  for (int bit = kBits - 1; bit >= 0; --bit) {
    const unsigned trial = bar | 1U << bit;
    int count = 0;
#pragma unroll
    for (const unsigned key : keys) count += key >= trial ? 1 : 0;
    count = warp_sum(count);
    if (threadIdx.x % kWarp == 0) atomicAdd(&reaching[bit], count);
    __syncthreads();
    if (reaching[bit] >= kDescriptorLength) bar = trial;
  }

  // Too few keys are above the threshold, so the rest are filled with it.
  if (threadIdx.x < kDescriptorLength) kept[threadIdx.x] = bar;
  __syncthreads();
#pragma unroll
  for (const unsigned key : keys) {
    if (key > bar) kept[atomicAdd(&taken, 1)] = key;
  }
  __syncthreads();

  if (threadIdx.x >= kDescriptorLength) return;
  const unsigned own = kept[threadIdx.x];
  int rank = 0;
  for (unsigned i = 0; i < kDescriptorLength; ++i) {
    rank += kept[i] > own || (kept[i] == own && i < threadIdx.x) ? 1 : 0;
  }
  const std::ptrdiff_t block = (blockIdx.y * gridDim.z + blockIdx.z) * gridDim.x + blockIdx.x;
  out[block * kDescriptorLength + rank] = value_of(own);
}

struct DeviceBands {
  DeviceBands(devices::Queue& queue, const avc::Bands& bands)
      : each(upload_table(queue, bands.each)), weights(upload_table(queue, bands.weights)) {}

  [[nodiscard]] BandsView view() const { return {each.data(), weights.data()}; }

  devices::PlaneBatch<avc::Band> each;
  devices::PlaneBatch<float> weights;
};

class CudaCortexKernels final : public CortexKernels {
 public:
  CudaCortexKernels(devices::Queue& queue, Size size, int cells, const avc::PyramidBands& bands)
      : queue_(queue),
        cells_(cells),
        images_(std::clamp<std::ptrdiff_t>((1 << 23) / size.area(), 1, 256)),
        shrink_down_(queue, bands.shrink_down),
        shrink_along_(queue, bands.shrink_along),
        enlarge_down_(queue, bands.enlarge_down),
        enlarge_along_(queue, bands.enlarge_along),
        strips_(for_each_map({size.width, cells * avc::kComparedLevels})),
        levels_(for_each_map({cells, cells * avc::kComparedLevels})),
        sums_(for_each_map({cells, cells})),
        kept_{for_each_map({kDescriptorLength, ceil_div(size.area(), kChunk)}),
              for_each_map(kept_[0].size())} {}

  ~CudaCortexKernels() override { drain(queue_); }

  [[nodiscard]] int images_at_once() const override { return images_; }

  void split(Planes<const std::uint8_t> rgb, const avc::ChannelPlanes& channels) override {
    const dim3 blocks(ceil_div(rgb.size.area(), kCortexThreads), rgb.count / 3);
    split_images<<<blocks, kCortexThreads, 0, activate(queue_)>>>(rgb, channels);
    check_launch("split colours");
  }

  void make_conspicuous(Planes<float> maps) override {
    cudaStream_t stream = activate(queue_);
    const dim3 threads(kWarp, kBandRows);
    const auto over = [&](Planes<float> to) {
      return tiles(to.size, kWarp, kBandRows, maps.count);
    };
    const Planes<float> strips = strips_.view();
    const Planes<float> levels = levels_.view();
    const Planes<float> sums = sums_.view();
    const Planes<float> widened{strips.data, {maps.size.width, cells_}, maps.count};
    sum_down<<<over(strips), threads, 0, stream>>>(shrink_down_.view(), maps, true, strips);
    sum_along<<<over(levels), threads, 0, stream>>>(shrink_along_.view(), strips, cells_, levels);
    sum_contrasts<<<maps.count, kCortexThreads, 0, stream>>>(levels, sums);
    sum_along<<<over(widened), threads, 0, stream>>>(enlarge_along_.view(), sums, cells_, widened);
    sum_down<<<over(maps), threads, 0, stream>>>(enlarge_down_.view(), widened, false, maps);
    check_launch("make conspicuity maps");
  }

  void find_highest(Planes<const float> maps, int images, float* highest) override {
    cudaStream_t stream = activate(queue_);
    const float* rows = maps.data;
    auto length = static_cast<int>(maps.size.area());
    for (int round = 0; rows != highest; ++round) {
      const dim3 blocks(ceil_div(length, kChunk), images, round == 0 ? maps.count / images : 1);
      float* out = blocks.x * blocks.z == 1 ? highest : kept_[round % 2].data();
      keep_highest<<<blocks, kCortexThreads, 0, stream>>>(rows, length, out);
      rows = out;
      length = blocks.x * blocks.z * kDescriptorLength;
    }
    check_launch("find the highest values");
  }

 private:
  devices::PlaneBatch<float> for_each_map(Size size) {
    return {queue_.device().memory(), size, images_ * kDimensions};
  }

  devices::Queue& queue_;
  int cells_;
  int images_;
  DeviceBands shrink_down_;
  DeviceBands shrink_along_;
  DeviceBands enlarge_down_;
  DeviceBands enlarge_along_;
  devices::PlaneBatch<float> strips_;
  devices::PlaneBatch<float> levels_;
  devices::PlaneBatch<float> sums_;
  devices::PlaneBatch<float> kept_[2];
};

}  // namespace

std::unique_ptr<CortexKernels> make_cortex_kernels(devices::Queue& queue, Size size, int cells) {
  return std::make_unique<CudaCortexKernels>(queue, size, cells, avc::PyramidBands(size, cells));
}

}  // namespace pulvinar::kernels::cuda
