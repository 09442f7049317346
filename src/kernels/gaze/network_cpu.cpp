#include "kernels/cpu/parallel.h"
#include "kernels/gaze/cells.h"
#include "kernels/gaze/layer_cpu.h"
#include "kernels/gaze/network_rules.h"

namespace pulvinar::kernels::cpu {
namespace {

using gaze::kCell;

/// The network costs about as much as the classic model's kernels on a frame of this many pixels.
constexpr std::ptrdiff_t kNetworkCostInPixels = 100'000;

/// Row `y` of `luma` as if that were `size`. `scratch` takes it, unless it is that already.
const float* resampled_row(ImageView<const float> luma, Size size, int y, float* scratch) {
  if (luma.size == size) return luma.row(y);
  const gaze::Span rows(y, size.height, luma.size.height);
  for (int x = 0; x < size.width; ++x) {
    scratch[x] = gaze::mean_of(luma, {x, size.width, luma.size.width}, rows);
  }
  return scratch;
}

const float* halved_row(ImageView<const float> luma, int y, float* scratch) {
  const float* upper = luma.row(2 * y);
  const float* lower = luma.row(2 * y + 1);
  for (std::ptrdiff_t x = 0; x < luma.size.width; x += 2) {
    scratch[x / 2] = (upper[x] + upper[x + 1] + lower[x] + lower[x + 1]) / 4;
  }
  return scratch;
}

void fill_cells(ImageView<const float> luma, Planes<const float> color, const Activations& cells) {
  const Size grid = cells.size();
  const Size samples{kCell * grid.width, kCell * grid.height};
  float* scratch = scratch_rows(samples.width, 1).data;
  for (int y = 0; y < samples.height; ++y) {
    const float* row = resampled_row(luma, samples, y, scratch);
    for (int x = 0; x < grid.width; ++x, row += kCell) {
      std::transform(row, row + kCell, cells.at(x, y / kCell) + y % kCell * kCell,
                     gaze::luma_input);
    }
  }
  for (int y = 0; y < grid.height; ++y) {
    for (int x = 0; x < grid.width; ++x) {
      for (int i = 0; i < 2; ++i) cells.at(x, y)[kCell * kCell + i] = color[i](x, y);
    }
  }
}

void remember(ImageView<const float> luma, Size size, std::uint16_t* memory) {
  const bool halves = luma.size == Size{2 * size.width, 2 * size.height};  // As by default.
  float* scratch = scratch_rows(size.width, 1).data;
  for (int y = 0; y < size.height; ++y, memory += size.width) {
    const float* row =
        halves ? halved_row(luma, y, scratch) : resampled_row(luma, size, y, scratch);
    std::transform(row, row + size.width, memory, gaze::remembered);
  }
}

void fill_changes(const LumaMemory& memory, std::size_t lags, const Activations& cells) {
  using gaze::kChangeSamples;
  const Size size = gaze::memory_size(cells.size());
  float* changes = scratch_rows(size.width, 1).data;
  for (int y = 0; y < size.height; ++y) {
    const std::ptrdiff_t first = std::ptrdiff_t{y} * size.width;
    for (std::size_t lag = 0; lag < lags; ++lag) {
      for (int x = 0; x < size.width; ++x) {
        changes[x] = gaze::change_input(memory.own[first + x], memory.earlier[lag][first + x]);
      }
      const int channel = gaze::cell_channels(lag) + y % kChangeSamples * kChangeSamples;
      for (int x = 0; x < size.width; x += kChangeSamples) {
        std::copy_n(changes + x, kChangeSamples,
                    cells.at(x / kChangeSamples, y / kChangeSamples) + channel);
      }
    }
  }
}

class CpuAppearanceNetwork final : public AppearanceNetwork {
 public:
  CpuAppearanceNetwork(Size grid, const GazeNetwork& network)
      : network_(network), layout_(network, grid, gaze::cell_channels(network.lags.size())) {}

  void run(Planes<const float> luma, Planes<const float> color,
           std::span<const LumaMemory> memories, Planes<float> logits) override {
    for (int frame = 0; const LumaMemory& memory : memories) {
      remember(luma[frame++], gaze::memory_size(color.size), memory.own);
    }
    workspaces_.for_each_frame(luma.count, kNetworkCostInPixels,
                               [&](int frame, const Buffers& buffers) {
                                 fill_cells(luma[frame], color.slice(2 * frame, 2), buffers[0]);
                                 if (!memories.empty())
                                   fill_changes(memories[frame], network_.lags.size(), buffers[0]);
                                 run_layers(buffers);
                                 spread_logits(buffers[layout_.buffer_of.back()], logits[frame]);
                               });
  }

 private:
  using Buffers = std::vector<Activations>;

  void run_layers(const Buffers& buffers) const {
    const auto result = [&](std::size_t number) { return &buffers[layout_.buffer_of[number]]; };
    for (std::size_t number = 1; const NetworkLayer& layer : network_.layers) {
      run_layer(layer, *result(layer.input), layer.skip ? result(*layer.skip) : nullptr,
                number < network_.layers.size(), *result(number));
      if (network_.shift_invariant) result(number)->repeat_edges();
      ++number;
    }
  }

  void spread_logits(const Activations& last, ImageView<float> logits) const {
    const auto at = [&](int x, int y) { return last.at(x, y); };
    for (int y = 0; y < logits.size.height; ++y) {
      for (int x = 0; x < logits.size.width; ++x) {
        logits(x, y) = gaze::logit_of(at, last.size(), x, y, network_.shift_invariant);
      }
    }
  }

  [[nodiscard]] std::unique_ptr<Buffers> make_buffers() const {
    auto buffers = std::make_unique<Buffers>();
    for (const auto& buffer : layout_.buffers) buffers->emplace_back(buffer.size, buffer.channels);
    return buffers;
  }

  const GazeNetwork& network_;
  gaze::ResultLayout layout_;
  Workspaces<Buffers> workspaces_{[this] { return make_buffers(); }};
};

}  // namespace

std::unique_ptr<AppearanceNetwork> make_appearance_network(devices::Queue& /*queue*/, Size grid,
                                                           const GazeNetwork& network) {
  return std::make_unique<CpuAppearanceNetwork>(grid, network);
}

}  // namespace pulvinar::kernels::cpu
