#include <cmath>
#include <random>

#include "kernels/gaze/cells.h"
#include "kernels/gaze/color_sampler.h"
#include "kernels/kernel_table.h"
#include "reference/gaze.h"
#include "reference/scenes.h"
#include "support/grid_test.h"
#include "support/test_picture.h"

namespace pulvinar::kernels {
namespace {

using reference::Grid;
using test::near;

/// Of values from about `-reach` to `reach`, or their magnitudes.
Grid ripples(Size size, unsigned seed, double reach, bool signs = true) {
  Grid grid = reference::texture(size, seed);
  for (double& value : grid.values) {
    value = static_cast<float>((signs ? value - 128 : std::abs(value - 128)) * reach / 80);
  }
  return grid;
}

/// Every kind of layer: strided, with no skip, with its own input, with a smaller result, and of
/// the greatest width. With lags it is as in version 2 of the file, and without as in version 1.
GazeNetwork random_network(const std::vector<int>& lags) {
  std::vector<NetworkLayer> layers;
  const auto add = [&](int input, int channels, int stride, std::optional<int> skip = {}) {
    const int inputs = input == 0 ? gaze::cell_channels(lags.size()) : layers[input - 1].channels;
    layers.push_back({input, stride, skip, inputs, channels, {}, {}, {}});
  };
  add(0, 16, 1);
  add(1, 48, 2);
  add(2, 48, 1, 2);
  add(3, 48, 1, 3);
  add(4, 32, 2);
  add(5, 256, 2);
  add(6, 32, 1);
  add(5, 32, 1, 7);
  add(4, 32, 1, 8);
  add(9, 16, 1);
  std::mt19937 random(1);
  const auto weights = [&](int count, float reach) {
    std::vector<float> values(count);
    for (float& value : values) value = std::uniform_real_distribution(-reach, reach)(random);
    return values;
  };
  for (NetworkLayer& layer : layers) {
    if (layer.input > 0) layer.filter = weights(9 * layer.input_channels, 0.7F);
    layer.mix = weights(layer.input_channels * layer.channels,
                        2 / std::sqrt(static_cast<float>(layer.input_channels)));
    layer.bias = weights(layer.channels, 0.3F);
  }
  return {layers, lags, !lags.empty()};
}

class GazeKernelTest : public test::GridTest {
 protected:
  void expect_network_twin(const std::vector<Grid>& frames, const std::vector<int>& lags = {}) {
    const GazeNetwork network = random_network(lags);
    const Size grid = gaze::cell_grid(frames[0].size);
    std::vector<Grid> colors(2 * frames.size());
    for (unsigned seed = 0; Grid & plane : colors) plane = ripples(grid, ++seed, 3);
    const auto luma = upload_grids(frames);
    const auto color = upload_grids(colors);
    const auto logits = poisoned(grid, luma.count());
    const devices::PlaneBatch<std::uint16_t> memory(device().memory(), gaze::memory_size(grid),
                                                    luma.count());
    std::vector<LumaMemory> slots(lags.empty() ? 0 : frames.size());
    for (int i = 0; LumaMemory & slot : slots) {
      std::ranges::transform(lags, slot.earlier.begin(),
                             [&](int lag) { return memory[std::max(i - lag, 0)].data; });
      slot.own = memory[i++].data;
    }
    kernels_for(device())
        .make_appearance_network(queue(), grid, network)
        ->run(luma.view(), color.view(), slots, logits.view());
    const std::vector<Grid> got = download_grids(logits);
    for (std::size_t i = 0; i < frames.size(); ++i) {
      const Grid expected =
          appearance(network, std::span(frames).first(i + 1), {colors[2 * i], colors[2 * i + 1]});
      // A remembered level may be rounded the other way.
      EXPECT_TRUE(near(got[i], expected, lags.empty() ? 1e-3 : 3e-3)) << "frame " << i;
    }
  }

  void expect_fuser_twin(Size size, int count, int cut, int steady, float still = 0.2F) {
    const GazeWeights weights{1.1F, still, 0.3F, 0.6F, 0.02F, 0.5F, 1.5F, 2, -0.2F, 0.3F, 4};
    const Size grid = gaze::cell_grid(size);
    const auto fuser = kernels_for(device()).make_gaze_fuser(queue(), size, weights, steady);
    const auto memory = poisoned({static_cast<int>(GazeMemory::bytes(grid) / 4), 1}, count);
    std::array<std::vector<Grid>, 3> maps;
    std::vector<GazeMemory> slots;
    for (int i = 0; i < count; ++i) {
      maps[0].push_back(ripples(size, i, i == 1 ? 0 : 8, false));
      maps[1].push_back(ripples(size, 50 + i, i == 0 ? 0 : 3, false));
      maps[2].push_back(ripples(grid, 100 + i, 5));
      slots.push_back({memory[i].data, {}});
      for (int age = 1; age <= std::min(i, steady - 1); ++age)
        slots[i].earlier[age - 1] = memory[i - age].data;
    }
    std::vector<std::uint8_t> cuts(count);
    cuts[cut] = 1;
    const std::array inputs{upload_grids(maps[0]), upload_grids(maps[1]), upload_grids(maps[2])};
    const auto flags = upload(cuts, {1, 1});
    const auto fused = poisoned(size, count);
    fuser->run({still != 0 ? inputs[0].view() : Planes<float>{}, inputs[1].view(), inputs[2].view(),
                flags.data()},
               slots, fused.view());

    for (int i = 0; const Grid& map : download_grids(fused)) {
      const std::span shot(maps[2].begin() + (i < cut ? 0 : cut), maps[2].begin() + i + 1);
      const Grid expected = gaze_density(weights, maps[0][i], maps[1][i], shot, steady);
      EXPECT_TRUE(near(map, expected, 1e-4 * maximum(expected))) << "frame " << i;
      ++i;
    }
  }
};
ON_EVERY_BACKEND(GazeKernelTest);

TEST_P(GazeKernelTest, TheColorSamplerEqualsItsTwinInEveryLayout) {
  const auto sampler = kernels_for(device()).make_color_sampler(queue());
  for (const Size size : reference::kAwkwardSizes) {
    for (const auto layout :
         {ChromaLayout::planar_420, ChromaLayout::interleaved_420, ChromaLayout::planar_444}) {
      const PictureFormat format{.size = size, .layout = layout, .full_range = size.width % 2 == 0};
      const test::TestPicture picture(queue(), format, test::noise_pattern(1));
      const auto color = poisoned(gaze::cell_grid(size), 2);
      sampler->run(picture.on_device(), color.view());
      const std::vector<Grid> got = download_grids(color);
      const auto expected = reference::sample_color(picture.on_host(), color.size());
      for (const int i : {0, 1}) EXPECT_TRUE(near(got[i], expected[i], 1e-5));
    }
  }
}

TEST_P(GazeKernelTest, TheNetworkEqualsItsTwinAtAwkwardSizes) {
  for (const Size size : reference::kAwkwardSizes)
    expect_network_twin({reference::texture(size, 1)});
  const Size exact{320, 36};
  expect_network_twin({reference::flat(exact, 0), reference::saturated_noise(exact, 2)});
}

TEST_P(GazeKernelTest, TheNetworkEqualsItsTwinOnALongBatch) {
  std::vector<Grid> frames(35);
  for (unsigned seed = 0; Grid & frame : frames) frame = reference::texture({3, 90}, ++seed);
  expect_network_twin(frames);
  expect_network_twin(frames, {1, 2, 3, 5, 8, 32});
}

TEST_P(GazeKernelTest, TheNetworkThatSeesTimeEqualsItsTwin) {
  for (const Size size : {Size{320, 36}, {101, 37}, {1, 1}, {9, 500}}) {
    expect_network_twin(
        {reference::texture(size, 1), reference::texture(size, 2), reference::flat(size, 255)},
        {1, 3});
  }
}

TEST_P(GazeKernelTest, TheFuserEqualsItsTwinAtAwkwardSizesAndAcrossACut) {
  for (const Size size : reference::kAwkwardSizes) expect_fuser_twin(size, 8, 6, 5);
  expect_fuser_twin({90, 5}, 37, 30, kMostSteadyFrames);
}

TEST_P(GazeKernelTest, TheFuserNeedsNoStaticMapThatHasNoWeight) {
  expect_fuser_twin({90, 50}, 3, 1, 5, 0);
}

}  // namespace
}  // namespace pulvinar::kernels
