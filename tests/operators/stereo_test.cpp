#include "operators/stereo.h"

#include "operators/operator_test.h"
#include "reference/operators.h"

namespace pulvinar::operators {
namespace {

namespace matching = kernels::stereo;

using StereoTest = OperatorTest;
ON_EVERY_BACKEND(StereoTest);

TEST_P(StereoTest, ThePathsEqualTheirTwin) {
  const auto signatures = [&](const Grid& grey) {
    const auto padded = context().take<std::uint8_t>(matching::with_rim(grey.size));
    const auto result = context().take<matching::Signature>(grey.size);
    context().sweep(matching::Pad{grey_picture(grey).luma, true, padded[0]}, padded.size());
    context().sweep(matching::Census{padded.view(), result.view()}, grey.size);
    return result;
  };
  for (const auto& [size, most] :
       {std::pair{Size{1, 1}, 1}, {{3, 9}, 31}, {{70, 6}, 16}, {{90, 3}, 64}, {{20, 2}, 255}}) {
    const Grid left = in_levels(reference::texture(size, 1));
    const Grid right = in_levels(reference::texture(size, 1, 7.5));
    const auto from = signatures(left);
    const auto to = signatures(right);
    const auto keys = context().take<matching::Key>(size);
    const auto disparities = poisoned(size, 1);
    context().kernels().follow_paths(context().space(), {from.view(), to.view(), most}, keys.view(),
                                     disparities.view());
    const Grid expected = semi_global_winners(left, right, most);
    Grid winners = grid_of(keys);
    for (double& key : winners.values) key = std::fmod(key, 256);
    EXPECT_TRUE(test::near(winners, expected, 0)) << most;
    EXPECT_TRUE(test::near(grid_of(disparities), expected, 0.5)) << most;
  }
}

TEST_P(StereoTest, WhatANearThingHidesGetsTheBackgroundsDisparity) {
  const Size size{100, 40};
  const auto view = [&](double far, int near) {
    Grid grid = reference::texture(size, 1, far);
    reference::paste(reference::texture({30, 24}, 2), 50 - near, 8, grid);
    return grey_picture(grid);
  };
  const std::array left{view(0, 0), view(0, 0)};
  const std::array right{view(3.4, 14), view(0, 0)};
  const auto found =
      find_disparities(context(), left, right,
                       settings_with<StereoSettings>(kStereoParameters, {{"max-disparity", "20"}}));
  const Grid map = grid_of(found);
  int wrong = 0;
  for (int i = 0; i < size.area(); ++i) {
    const bool near = i % 100 >= 50 && i % 100 < 80 && i / 100 >= 8 && i / 100 < 32;
    wrong += std::abs(map.values[i] - (near ? 14 : 3.4)) > 1;
  }
  EXPECT_LT(wrong, size.area() / 25);
  EXPECT_NEAR(map(44, 20), 3.4, 1);
  EXPECT_TRUE(test::near(grid_of(found, 1), reference::flat(size, 0), 0));
}

}  // namespace
}  // namespace pulvinar::operators
