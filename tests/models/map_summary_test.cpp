#include "models/regions/map_summary.h"

#include <gmock/gmock.h>

#include <limits>

#include "models/blobs.h"

namespace pulvinar::models {
namespace {

using testing::Each;
using testing::FloatNear;

TEST(MapSummary, FindsThePeakBetweenCellsInPixelsOfThePicture) {
  const Grid map = test::blobs({320, 180}, {{{101.3F, 57.8F}, 2, 9}, {{250, 120}, 1, 9}});
  const Point peak = summarize_map(map.view(), {1920, 1080}).peak;
  EXPECT_NEAR(peak.x, 6 * 101.3, 2);
  EXPECT_NEAR(peak.y, 6 * 57.8, 2);
}

TEST(MapSummary, ASpeckDoesNotOutrankAnArea) {
  Grid map = test::blobs({320, 180}, {{{200, 90}, 1, 12}});
  map.view()(20, 20) = 30;
  const MapSummary summary = summarize_map(map.view(), map.size);
  EXPECT_NEAR(summary.peak.x, 200, 1);
  EXPECT_NEAR(summary.level, 0.75, 0.05);
  EXPECT_LT(summary.noise, 0.01);
}

TEST(MapSummary, AGrainyBackgroundIsNoiseAndASmoothOneIsNot) {
  Grid map = test::blobs({80, 45}, {{{40, 22}, 2, 40}});
  EXPECT_LT(summarize_map(map.view(), map.size).noise, 0.05);
  for (std::size_t i = 0; i < map.cells.size(); ++i) map.cells[i] *= i % 3 == 0 ? 2 : 0.5F;
  EXPECT_NEAR(summarize_map(map.view(), map.size).noise, 1.65, 0.15);
}

TEST(MapSummary, AMapOfNansPeaksInTheMiddle) {
  const Size size{80, 45};
  const std::vector<float> cells(2 * size.area(), std::numeric_limits<float>::quiet_NaN());
  const MapSummary summary = summarize_grids({cells.data(), size, 2}, size);
  EXPECT_THAT(summary.level, testing::IsNan());
  EXPECT_EQ(summary.peak.x, 40);
}

TEST(MapSummary, AFlatMapOfAnySizeStaysFlat) {
  for (const Size size : {Size{1, 1}, {1, 331}, {997, 2}, {79, 81}, {320, 133}}) {
    Grid map(size);
    std::ranges::fill(map.cells, 2.5F);
    const MapSummary summary = summarize_map(map.view(), {64, 48});
    EXPECT_THAT(summary.smooth.cells, Each(FloatNear(2.5F, 1e-5F)));
    EXPECT_LE(std::max(summary.smooth.size.width, summary.smooth.size.height), 80);
    EXPECT_TRUE(summary.peak.x > 0 && summary.peak.x < 64);
    EXPECT_TRUE(summary.peak.y > 0 && summary.peak.y < 48);
  }
}

TEST(MapSummary, AnEmptyOrInvalidMapPeaksAtTheCentre) {
  Grid map({40, 30});
  map.cells[7] = std::numeric_limits<float>::quiet_NaN();
  const MapSummary summary = summarize_map(map.view(), {640, 480});
  EXPECT_EQ(summary.peak, (Point{320, 240}));
  EXPECT_THAT(summary.smooth.cells, Each(0));
}

}  // namespace
}  // namespace pulvinar::models
