#include "kernels/cpu/parallel.h"
#include "kernels/gaze/cells.h"
#include "kernels/gaze/layer_cpu.h"
#include "kernels/gaze/network.h"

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

class CpuAppearanceNetwork final : public AppearanceNetwork {
 public:
  CpuAppearanceNetwork(Size grid, std::span<const NetworkLayer> layers)
      : layers_(layers), sizes_(result_sizes(layers, grid)) {}

  void run(Planes<const float> luma, Planes<const float> color, Planes<float> logits) override {
    workspaces_.for_each_frame(
        luma.count, kNetworkCostInPixels, [&](int frame, const Results& results) {
          fill_cells(luma[frame], color.slice(2 * frame, 2), results[0]);
          for (std::size_t i = 1; const NetworkLayer& layer : layers_) {
            run_layer(layer, results[layer.input], layer.skip ? &results[*layer.skip] : nullptr,
                      i < layers_.size(), results[i]);
            ++i;
          }
          for (int y = 0; y < logits.size.height; ++y) {
            for (int x = 0; x < logits.size.width; ++x) {
              logits[frame](x, y) = results.back().at(x / 2, y / 2)[y % 2 * 2 + x % 2];
            }
          }
        });
  }

 private:
  using Results = std::vector<Activations>;

  [[nodiscard]] std::unique_ptr<Results> make_results() const {
    auto results = std::make_unique<Results>();
    results->emplace_back(sizes_[0], gaze::kCellChannels);
    for (const NetworkLayer& layer : layers_) {
      results->emplace_back(sizes_[results->size()], layer.channels);
    }
    return results;
  }

  std::span<const NetworkLayer> layers_;
  std::vector<Size> sizes_;
  Workspaces<Results> workspaces_{[this] { return make_results(); }};
};

}  // namespace

std::unique_ptr<AppearanceNetwork> make_appearance_network(devices::Queue& /*queue*/, Size grid,
                                                           std::span<const NetworkLayer> layers) {
  return std::make_unique<CpuAppearanceNetwork>(grid, layers);
}

}  // namespace pulvinar::kernels::cpu
