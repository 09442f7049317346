#include <cmath>

#include "kernels/gaze/cells.h"
#include "models/gaze/appearance_pathway.h"
#include "models/gaze/gaze_fusion.h"
#include "reference/scenes.h"
#include "support/grid_test.h"

namespace pulvinar::models {
namespace {

constexpr Size kFrameSize{320, 180};
constexpr Size kGrid{80, 45};

/// A shaded head with hair, eyes and a mouth, on a soft texture. Its planes are luma, Cb and Cr.
std::array<reference::Grid, 3> portrait(int centre_x, int centre_y) {
  const reference::Grid wall = reference::texture(kFrameSize, 4);
  const auto within = [&](double x, double y, double dx, double dy, double wide, double high) {
    return std::clamp(4 * (1 - std::hypot((x - centre_x - dx) / wide, (y - centre_y - dy) / high)),
                      0.0, 1.0);
  };
  const reference::Grid luma = reference::Grid::make(kFrameSize, [&](int x, int y) {
    double level = std::lerp(90 + wall(x, y) / 3, 50, within(x, y, 0, 52, 38, 34));
    level = std::lerp(level, 35, within(x, y, 0, -7, 20, 22));
    level = std::lerp(level, 175, within(x, y, 0, 1, 16, 21));
    for (const int side : {-6, 6}) level = std::lerp(level, 60, within(x, y, side, -3, 4, 2));
    return std::lerp(level, 100, within(x, y, 0, 11, 6, 1.8));
  });
  const auto skin = [&](double tint) {
    return reference::Grid::make(
        kGrid, [&](int x, int y) { return tint * within(4 * x + 2, 4 * y + 2, 0, 1, 16, 21); });
  };
  return {luma, skin(-0.5), skin(0.7)};
}

/// Dark discs on a soft texture.
std::array<reference::Grid, 3> discs(const std::vector<std::pair<int, int>>& centres) {
  static const reference::Grid wall = reference::texture(kFrameSize, 4);
  const reference::Grid luma = reference::Grid::make(kFrameSize, [&](int x, int y) {
    const auto covers = [&](const auto& at) { return std::hypot(x - at.first, y - at.second) < 8; };
    return std::ranges::any_of(centres, covers) ? 30 : 110 + wall(x, y) / 4;
  });
  return {luma, reference::Grid(kGrid), reference::Grid(kGrid)};
}

class GazeTest : public test::GridTest {
 protected:
  /// One stream, a frame at a time, in which nothing moves or has contrast but to the eye.
  std::vector<reference::Grid> watch(const std::vector<std::array<reference::Grid, 3>>& frames,
                                     std::size_t cut = 99) {
    AppearancePathway pathway(queue(), kFrameSize, model);
    GazeFusion fusion(queue(), kFrameSize, model);
    FrameHistory earlier;
    FrameHistory history;
    const auto zeros = upload_grids(std::vector{reference::Grid(kFrameSize)});
    std::vector<reference::Grid> maps;
    for (const auto& planes : frames) {
      const auto luma = upload_grids(std::span(planes).first(1));
      const auto color = upload_grids(std::span(planes).last(2));
      const auto cuts = upload<std::uint8_t>({maps.size() == cut}, {1, 1});
      const auto logits = pathway.run(luma.view(), color.view(), std::array{&earlier});
      maps.push_back(download_grids(fusion.run(
          {zeros.view(), zeros.view(), logits.view(), cuts.data()}, std::array{&history}))[0]);
    }
    return maps;
  }

  GazeModel model = builtin_gaze_model();
};
ON_EVERY_BACKEND(GazeTest);

TEST_P(GazeTest, AFaceDrawsTheGazeEvenFarFromTheCentre) {
  for (const auto& [x, y] : {std::pair{60, 60}, {250, 100}}) {
    const reference::Grid map = watch({portrait(x, y)})[0];
    EXPECT_GT(map(x, y), 0.6 * maximum(map));
    EXPECT_GT(map(x, y), 10 * map(160, 90));
    EXPECT_NEAR(mean(map), 1, 0.01);
  }
}

TEST_P(GazeTest, AChangeFadesInWithinAShotAndIsImmediateAtACut) {
  const std::vector frames{portrait(60, 60), portrait(60, 60), portrait(250, 100)};
  const reference::Grid alone = watch({frames[2]})[0];
  EXPECT_LT(watch(frames)[2](250, 100), 0.7 * alone(250, 100));
  const reference::Grid after_cut = watch(frames, 2)[2];
  EXPECT_GT(after_cut(250, 100), 0.7 * alone(250, 100));
  EXPECT_GT(after_cut(250, 100), 5 * after_cut(60, 60));
}

TEST_P(GazeTest, WithoutLagsAMapAfterACutIsThatOfTheFrameAlone) {
  model.network.lags.clear();
  kernels::NetworkLayer& first = model.network.layers.front();
  first.input_channels = kernels::gaze::cell_channels(0);
  first.mix.resize(static_cast<std::size_t>(first.input_channels) * first.channels);
  const std::vector frames{portrait(60, 60), portrait(60, 60), portrait(250, 100)};
  EXPECT_TRUE(test::near(watch(frames, 2)[2], watch({frames[2]})[0], 0));
}

TEST_P(GazeTest, WithoutAShareOfItsOwnTheCentrePriorAddsJustItsPull) {
  model.fusion.centre_share = 0;
  const double pull = model.fusion.pull_across * 0.75 * 0.75;
  const auto favour = [&] {
    const reference::Grid map = watch({discs({})})[0];
    return map(160, 90) / map(40, 90);
  };
  const double drawn_in = favour();
  model.drop_centre_prior();
  EXPECT_NEAR(std::log(drawn_in / favour()), pull, 0.05);
}

// The dynamic pathway is left out, so this is the network's own sense of motion.
TEST_P(GazeTest, OfTwoLikeThingsTheMovingOneDrawsTheGaze) {
  for (const auto& [moving, resting] : {std::pair{80, 240}, {240, 80}}) {
    std::vector<std::array<reference::Grid, 3>> frames;
    for (int y = 60; y <= 90; y += 2) frames.push_back(discs({{moving, y}, {resting, 90}}));
    const reference::Grid map = watch(frames).back();
    EXPECT_GT(map(moving, 86), 1.5 * map(resting, 86));
  }
}

TEST_P(GazeTest, AMapDependsOnABoundedPast) {
  std::vector<std::array<reference::Grid, 3>> frames;
  for (int x = 60; x < 90; ++x) frames.push_back(discs({{x, 90}}));
  const reference::Grid whole = watch(frames).back();
  const auto first = frames.end() - 1 - frames_of_memory(model);
  EXPECT_TRUE(test::near(watch({first, frames.end()}).back(), whole, 0));
  EXPECT_FALSE(test::near(watch({first + 1, frames.end()}).back(), whole, 0));
}

TEST_P(GazeTest, ABlankFrameIsFlatButForTheCentrePrior) {
  for (const double level : {0, 120, 255}) {
    const std::array blank{reference::flat(kFrameSize, level), reference::flat(kGrid, level / 200),
                           reference::Grid(kGrid)};
    model = builtin_gaze_model();
    const reference::Grid drawn_in = watch({blank})[0];
    EXPECT_GT(drawn_in(160, 90), 2 * drawn_in(40, 90));
    model.drop_centre_prior();
    EXPECT_TRUE(test::near(watch({blank})[0], reference::flat(kFrameSize, 1), 1e-4));
  }
}

}  // namespace
}  // namespace pulvinar::models
