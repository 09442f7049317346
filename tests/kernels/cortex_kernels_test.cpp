#include "kernels/avc/cortex_kernels.h"

#include "kernels/kernel_table.h"
#include "reference/avc.h"
#include "reference/scenes.h"
#include "support/grid_test.h"

namespace pulvinar::kernels {
namespace {

using reference::Grid;

class CortexKernelsTest : public test::GridTest {
 protected:
  std::unique_ptr<CortexKernels> cortex_kernels(Size size, int cells = 2) {
    return kernels_for(device()).make_cortex_kernels(queue(), size, cells);
  }

  /// `maps` has one map of every image, then another.
  void expect_highest(std::vector<Grid> maps, int images) {
    const auto uploaded = upload_grids(maps);
    maps = download_grids(uploaded);  // As floats.
    const auto highest = poisoned({kDescriptorLength, 1}, images);
    cortex_kernels(uploaded.size())->find_highest(uploaded.view(), images, highest.data());
    for (int image = 0; const Grid& found : download_grids(highest)) {
      std::vector<Grid> own;
      for (int map = image++; map < std::ssize(maps); map += images) own.push_back(maps[map]);
      EXPECT_EQ(found.values, reference::highest_values(own));
    }
  }
};
ON_EVERY_BACKEND(CortexKernelsTest);

TEST_P(CortexKernelsTest, SplitsColoursAsItsTwinDoes) {
  // Two pictures hold every colour that these levels make, with each kind of tie.
  constexpr std::array<std::uint8_t, 8> kLevels{0, 1, 25, 26, 100, 128, 254, 255};
  const Size size{19, 15};
  std::vector<std::uint8_t> rgb;
  for (int plane = 0; plane < 6; ++plane) {
    for (int i = 0; i < size.area(); ++i) {
      rgb.push_back(kLevels[((plane / 3 * size.area() + i) >> (plane % 3 * 3)) % 8]);
    }
  }
  const auto uploaded = upload(rgb, size);
  const auto channels = poisoned(size, 2 * avc::kChannels);
  avc::ChannelPlanes wanted{};
  for (int i = 0; i < avc::kChannels; ++i) wanted[i] = channels[2 * i].data;
  cortex_kernels(size)->split(uploaded.view(), wanted);
  const std::vector<Grid> got = download_grids(channels);
  for (int image = 0; image < 2; ++image) {
    const auto own = std::span(rgb).subspan(image * 3 * size.area());
    for (int i = 0; const Grid& expected : reference::color_channels(own, size)) {
      EXPECT_TRUE(test::near(got[2 * i + image], expected, 1e-7)) << "channel " << i;
      ++i;
    }
  }
}

TEST_P(CortexKernelsTest, ConspicuityEqualsThatOfAPyramidMadeLevelByLevel) {
  for (const auto& [size, cells] : {std::pair{Size{16, 16}, 16},
                                    {{17, 13}, 3},
                                    {{64, 64}, 16},
                                    {{97, 70}, 64},
                                    {{523, 9}, 2}}) {
    const std::vector visual{reference::still_life(size, 1), reference::saturated_noise(size, 2),
                             reference::flat(size, 0.3)};
    const auto maps = upload_grids(visual);
    cortex_kernels(size, cells)->make_conspicuous(maps.view());
    for (int i = 0; const Grid& map : download_grids(maps)) {
      EXPECT_TRUE(test::near(map, reference::conspicuity(visual[i], cells), 1e-3)) << "map " << i;
      ++i;
    }
  }
}

TEST_P(CortexKernelsTest, FindsTheHighestValuesAmongTiesSlopesAndNegatives) {
  for (const Size size : {Size{20, 10}, {97, 87}}) {
    const Grid rising = Grid::make(size, [&](int x, int y) { return y * size.width + x - 1e5; });
    const Grid lone =
        Grid::make(size, [](int x, int y) { return x == 3 && y == 4 ? 1e18 : -1e18; });
    const Grid texture = reference::texture(size, 1);
    expect_highest({rising, lone, reference::flat(size, 0), texture}, 4);
    expect_highest({rising, texture, lone, reference::saturated_noise(size, 2), rising, lone}, 2);
  }
}

TEST_P(CortexKernelsTest, FindsTheHighestValuesWhenTheyLieInFewColumns) {
  const Grid stripes =
      Grid::make({509, 170}, [](int x, int y) { return x < 30 ? y * 30 + x + 1 : 0; });
  expect_highest({stripes}, 1);
}

}  // namespace
}  // namespace pulvinar::kernels
