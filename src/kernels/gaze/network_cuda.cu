#include "kernels/cuda/shared_workspace.h"
#include "kernels/gaze/cells.h"
#include "kernels/gaze/layer_cuda.cuh"
#include "kernels/gaze/network_rules.h"

namespace pulvinar::kernels::cuda {
namespace {

using gaze::kCell;
using gaze::kChangeSamples;

constexpr int kCellWarps = 8;

/// Pixel `x`, `y` of `luma` as if that were `size`.
__device__ float resampled_luma(ImageView<const float> luma, Size size, int x, int y) {
  if (luma.size == size) return luma(x, y);
  return gaze::mean_of(luma, {x, size.width, luma.size.width}, {y, size.height, luma.size.height});
}

/// One thread per value.
__global__ void remember_luma(Planes<const float> luma, Size size,
                              const __grid_constant__ PerFrame<LumaMemory> memories) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= size.width || y >= size.height) return;
  memories.at[blockIdx.z].own[y * size.width + x] =
      gaze::remembered(resampled_luma(luma[blockIdx.z], size, x, y));
}

/// One thread per cell and channel of the first 16, which are the luma. It also fills its share of
/// the others.
__global__ void fill_cells(Planes<const float> luma, Planes<const float> color, int lags,
                           const __grid_constant__ PerFrame<LumaMemory> memories,
                           Activations cells) {
  constexpr int kSamples = kCell * kCell;
  const int x = thread_column() / kSamples;
  const int own = thread_column() % kSamples;
  const int y = thread_row();
  const int frame = blockIdx.z;
  if (x >= cells.size.width || y >= cells.size.height) return;
  float* cell = cells.at(frame, x, y);
  const Size samples{kCell * cells.size.width, kCell * cells.size.height};
  cell[own] = gaze::luma_input(
      resampled_luma(luma[frame], samples, x * kCell + own % kCell, y * kCell + own / kCell));
  for (int channel = kSamples + own; channel < cells.channels; channel += kSamples) {
    const int change = channel - gaze::kStillChannels;
    if (change < 0) {
      cell[channel] = color[2 * frame + channel - kSamples](x, y);
    } else if (const int lag = change / gaze::kChangeChannels; lag < lags) {
      const int row = y * kChangeSamples + change / kChangeSamples % kChangeSamples;
      const int at = (row * cells.size.width + x) * kChangeSamples + change % kChangeSamples;
      const LumaMemory& memory = memories.at[frame];
      cell[channel] = gaze::change_input(memory.own[at], memory.earlier[lag][at]);
    } else {
      cell[channel] = 0;
    }
  }
}

/// One thread per cell.
__global__ void spread_logits(Activations last, bool smoothed, Planes<float> logits) {
  const int x = thread_column();
  const int y = thread_row();
  if (x >= logits.size.width || y >= logits.size.height) return;
  const auto at = [&](int column, int row) { return last.at(blockIdx.z, column, row); };
  logits[blockIdx.z](x, y) = gaze::logit_of(at, last.size, x, y, smoothed);
}

class CudaAppearanceNetwork final : public AppearanceNetwork {
 public:
  CudaAppearanceNetwork(devices::Queue& queue, Size grid, const GazeNetwork& network)
      : queue_(queue),
        network_(network),
        layout_(network, grid,
                round_up(gaze::cell_channels(network.lags.size()), NetworkLayer::kChannelMultiple)),
        most_frames_(frames_per_launch(queue, {grid.width * kCell, grid.height * kCell})),
        workspace_(queue, "appearance") {
    for (const auto& buffer : layout_.buffers) {
      buffers_.push_back(workspace_.add<float>(buffer.size, buffer.channels * most_frames_));
    }
    for (const NetworkLayer& layer : network.layers) {
      layers_.emplace_back(queue, layer, network.shift_invariant, &layer != &network.layers.back());
    }
    workspace_.allocate();
  }

  ~CudaAppearanceNetwork() override { drain(queue_); }

  void run(Planes<const float> luma, Planes<const float> color,
           std::span<const LumaMemory> memories, Planes<float> logits) override {
    const SharedWorkspace::Lease scratch(workspace_);
    for (int first = 0; first < luma.count; first += most_frames_) {
      const int count = std::min(most_frames_, luma.count - first);
      launch(scratch, luma.slice(first, count), color.slice(2 * first, 2 * count),
             PerFrame(memories.empty() ? memories : memories.subspan(first, count)),
             logits.slice(first, count));
    }
    check_launch("run the appearance network");
  }

 private:
  void launch(const SharedWorkspace::Lease& scratch, Planes<const float> luma,
              Planes<const float> color, const PerFrame<LumaMemory>& memories,
              Planes<float> logits) {
    const auto result = [&](std::size_t number) {
      const std::size_t at = layout_.buffer_of[number];
      return Activations{scratch[buffers_[at]].data, buffers_[at].size,
                         layout_.buffers[at].channels};
    };
    const auto blocks = [&](Size size) { return tiles(size, kWarp, kCellWarps, luma.count); };
    const dim3 threads(kWarp, kCellWarps);
    cudaStream_t stream = activate(queue_);
    const Size grid = logits.size;
    const int lags = static_cast<int>(network_.lags.size());
    if (lags > 0) {
      const Size memory = gaze::memory_size(grid);
      remember_luma<<<blocks(memory), threads, 0, stream>>>(luma, memory, memories);
    }
    fill_cells<<<blocks({grid.width * kCell * kCell, grid.height}), threads, 0, stream>>>(
        luma, color, lags, memories, result(0));
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      const NetworkLayer& layer = network_.layers[i];
      layers_[i].launch(result(layer.input), layer.skip ? result(*layer.skip) : Activations{},
                        result(i + 1), luma.count, stream);
    }
    spread_logits<<<blocks(grid), threads, 0, stream>>>(result(layers_.size()),
                                                        network_.shift_invariant, logits);
  }

  devices::Queue& queue_;
  const GazeNetwork& network_;
  gaze::ResultLayout layout_;
  int most_frames_;
  SharedWorkspace workspace_;
  std::vector<SharedWorkspace::Part<float>> buffers_;
  std::vector<DeviceLayer> layers_;
};

}  // namespace

std::unique_ptr<AppearanceNetwork> make_appearance_network(devices::Queue& queue, Size grid,
                                                           const GazeNetwork& network) {
  return std::make_unique<CudaAppearanceNetwork>(queue, grid, network);
}

}  // namespace pulvinar::kernels::cuda
