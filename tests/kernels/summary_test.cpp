#include "kernels/summary/summary.h"

#include <cmath>
#include <limits>
#include <random>

#include "kernels/kernel_table.h"
#include "models/regions/visibility.h"
#include "reference/scenes.h"
#include "support/grid_test.h"

namespace pulvinar::kernels {
namespace {

using reference::Grid;

Grid means_of_cells(const Grid& plane, Size grid) {
  const auto edge = [](int cell, int cells, int pixels) {
    return static_cast<int>(std::lround(1.0 * cell * pixels / cells));
  };
  return Grid::make(grid, [&](int x, int y) {
    const int left = edge(x, grid.width, plane.size.width);
    const int top = edge(y, grid.height, plane.size.height);
    const Size cell{edge(x + 1, grid.width, plane.size.width) - left,
                    edge(y + 1, grid.height, plane.size.height) - top};
    return mean(Grid::make(cell, [&](int i, int j) { return plane(left + i, top + j); }));
  });
}

Grid binomial_blur(const Grid& cells) {
  const auto weight = [](int offset) {
    return std::tgamma(13) / std::tgamma(7 + offset) / std::tgamma(7 - offset) / 4096;
  };
  return Grid::make(cells.size, [&](int x, int y) {
    double sum = 0;
    for (int j = -6; j <= 6; ++j) {
      for (int i = -6; i <= 6; ++i) sum += weight(i) * weight(j) * cells.repeated(x + i, y + j);
    }
    return sum;
  });
}

class SummaryKernelTest : public test::GridTest {
 protected:
  std::vector<Grid> grids_of(const std::vector<Grid>& planes) {
    const auto input = upload_grids(planes);
    const auto grids = poisoned(summary_grid(input.size()), 2 * input.count());
    kernels_for(device()).smooth_planes(queue(), input.view(), grids.view());
    return download_grids(grids);
  }

  /// Of the second frame of a batch.
  double contrast_of(const Grid& luma) {
    const std::vector frames{reference::texture(luma.size, 1), luma};
    const auto input = upload_grids(frames);
    const auto grids = upload_grids(grids_of(frames));
    const auto contrasts = poisoned({1, 1}, 2);
    kernels_for(device()).measure_contrast(queue(), input.view(), grids.view(), contrasts.data());
    return download_grids(contrasts)[1](0, 0);
  }

  template <class Level>
  float visibility_of(const Level& level) {
    return models::visibility(static_cast<float>(contrast_of(Grid::make({320, 180}, level))));
  }
};
ON_EVERY_BACKEND(SummaryKernelTest);

TEST_P(SummaryKernelTest, GridsEqualTheirTwinsAtAwkwardSizes) {
  for (const Size size : {Size{1, 1}, {3, 90}, {37, 21}, {101, 101}, {320, 180}, {641, 17}}) {
    const std::vector planes{reference::texture(size, 1), reference::saturated_noise(size, 2)};
    const std::vector<Grid> got = grids_of(planes);
    for (const std::size_t i : {0, 1}) {
      const Grid sharp = means_of_cells(planes[i], summary_grid(size));
      EXPECT_TRUE(test::near(got[2 * i], sharp, 1e-3));
      EXPECT_TRUE(test::near(got[2 * i + 1], binomial_blur(sharp), 1e-3));
    }
  }
}

TEST_P(SummaryKernelTest, WhatIsNotAPositiveNumberCountsAsZero) {
  for (const double value : {-1.0, std::numeric_limits<double>::quiet_NaN()}) {
    EXPECT_TRUE(test::near(grids_of({reference::flat({8, 8}, value)})[1], Grid({8, 8}), 0));
  }
}

TEST_P(SummaryKernelTest, ContrastIsAFeatureAgainstItsSurroundOrAFinePattern) {
  Grid spot({80, 45});
  spot(70, 30) = 100;
  EXPECT_NEAR(contrast_of(spot), 100 * 924.0 * (924 - 66) / 4096 / 4096, 1e-4);
  const Grid stripes = Grid::make({320, 180}, [](int x, int) { return x % 4 < 2 ? 90 : 170; });
  EXPECT_NEAR(contrast_of(stripes), 10, 1e-4);
}

TEST_P(SummaryKernelTest, EvenLightAndNoiseAreNothingToSee) {
  std::mt19937 random(1);
  std::normal_distribution grain(0.0, 10.0);
  EXPECT_EQ(visibility_of([](int, int) { return 0; }), 0);
  EXPECT_EQ(visibility_of([&](int x, int) { return 60 + x / 3.0 + grain(random); }), 0);
}

TEST_P(SummaryKernelTest, ASpeckAFinePatternAndATinyPictureAreSomething) {
  EXPECT_EQ(visibility_of([](int x, int y) { return x / 4 == 30 && y / 4 == 20 ? 200 : 100; }), 1);
  EXPECT_EQ(visibility_of([](int x, int) { return x % 4 < 2 ? 90 : 160; }), 1);
  EXPECT_EQ(models::visibility(static_cast<float>(contrast_of(Grid({1, 1})))), 1);
}

}  // namespace
}  // namespace pulvinar::kernels
