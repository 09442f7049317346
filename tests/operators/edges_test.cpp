#include "operators/edges.h"

#include "operators/operator_test.h"
#include "reference/operators.h"

namespace pulvinar::operators {
namespace {

using EdgesTest = OperatorTest;
ON_EVERY_BACKEND(EdgesTest);

TEST_P(EdgesTest, EqualTheirTwin) {
  for (const Size size : reference::kAwkwardSizes) {
    const std::array greys{in_levels(reference::still_life(size, 1)),
                           reference::saturated_noise(size, 2)};
    const std::array pictures{grey_picture(greys[0]), grey_picture(greys[1])};
    for (const bool sharp : {false, true}) {
      const auto settings = settings_with<EdgeSettings>(
          kEdgeParameters, {{"low", "15"}, {"high", "150"}, {"sharp", sharp ? "true" : "false"}});
      const Edges edges = find_edges(context(), pictures, settings);
      for (const int i : {0, 1}) {
        const Grid expected = reference::canny(greys[i], 15, 150, !sharp);
        EXPECT_TRUE(test::near(grid_of(edges.masks, i), expected, 0)) << size.width << sharp << i;
        EXPECT_EQ(context().download(edges.counts)[i], std::ranges::count(expected.values, 255));
      }
    }
  }
}

TEST_P(EdgesTest, OneStrongSpotLightsAWeakEdgeThatWindsThroughEveryTile) {
  // A comb with round teeth, whose outline is one curve.
  const auto comb = [](bool with_spot) {
    return Grid::make({150, 200}, [=](int x, int y) {
      const double tooth = std::hypot((x + 4) % 24 - 12, std::max({20 - y, y - 180, 0}));
      const double back = std::hypot(std::max({20 - x, x - 130, 0}), y - 20);
      const double inside = std::clamp(6 - std::min(x > 8 && x < 140 ? tooth : 99, back), 0.0, 1.0);
      return std::round(
          100 +
          inside * (25 + (with_spot ? 80 * std::exp(-std::hypot(x - 128, y - 185) / 20) : 0)));
    });
  };
  const auto settings =
      settings_with<EdgeSettings>(kEdgeParameters, {{"low", "20"}, {"high", "120"}});
  const std::array pictures{grey_picture(comb(true)), grey_picture(comb(false))};
  const Edges edges = find_edges(context(), pictures, settings);
  EXPECT_THAT(context().download(edges.counts), testing::ElementsAre(testing::Gt(1500), 0));
  EXPECT_TRUE(test::near(grid_of(edges.masks), reference::canny(comb(true), 20, 120, true), 0));
}

TEST_P(EdgesTest, LimitsAreInGreyLevelsOfFullRange) {
  const Grid step = Grid::make({8, 8}, [](int x, int) { return x < 4 ? 100 : 122; });
  const auto settings = settings_with<EdgeSettings>(kEdgeParameters, {{"sharp", "true"}});
  for (const bool full_range : {true, false}) {
    const Picture picture = grey_picture(step, full_range);
    EXPECT_EQ(context().download(find_edges(context(), {&picture, 1}, settings).counts)[0],
              full_range ? 0 : 8);
  }
}

}  // namespace
}  // namespace pulvinar::operators
