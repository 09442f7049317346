#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "core/error.h"
#include "eval/clip_scorer.h"
#include "eval/grid.h"
#include "models/regions/grid.h"

namespace pulvinar::eval {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;
using FixationList = std::vector<Fixation>;

Clip clip_of(int frames, double rate = 25) {
  return {"clip", "clip.mp4", {1280, 720}, rate, frames};
}

std::vector<int> frames_with_gaze(const Clip& clip, const Fixation& fixation) {
  Gaze gaze(clip, {&fixation, 1});
  std::vector<int> frames;
  for (int frame = 0; frame < clip.frames + 20; ++frame) {
    if (!gaze.at(frame).empty()) frames.push_back(frame);
  }
  std::vector<double> tally(kScoringGrid.area());
  gaze.tally(tally, 1);
  EXPECT_EQ(tally[cell_of(fixation, clip.size)], static_cast<double>(frames.size()));
  return frames;
}

TEST(Gaze, CountsFromItsStartUntilBeforeItsEnd) {
  // The middles of frames 5, 10 and 15 are at 220, 420 and 620 ms.
  EXPECT_EQ(frames_with_gaze(clip_of(50), {220, 400, 9, 9}), (std::vector{5, 10}));
  EXPECT_EQ(frames_with_gaze(clip_of(50), {221, 400, 9, 9}), (std::vector{10, 15}));
}

TEST(Gaze, IsSampledAboutFiveTimesASecond) {
  const Fixation always{-5, 1e6, 9, 9};
  EXPECT_EQ(frames_with_gaze(clip_of(13, 29.97), always), (std::vector{0, 6, 12}));
  EXPECT_EQ(frames_with_gaze(clip_of(5, 12.5), always), (std::vector{0, 2, 4}));
  EXPECT_EQ(frames_with_gaze(clip_of(2, 1), always), (std::vector{0, 1}));
}

TEST(Gaze, SaysWhyNoneIsUsable) {
  const auto refused = [](const FixationList& fixations, const char* cause) {
    EXPECT_THAT([&] { return Gaze(clip_of(50), fixations); },
                ThrowsMessage<Error>(HasSubstr(cause)));
  };
  refused({}, "no fixation");
  refused({{0, 99, 1280, 9}, {0, 99, 9, -1}, {5000, 99, 9, 9}}, "2 outside the picture, and 1 at");
  refused({{0, 99, 0.4, 0.6}}, "in pixels");
}

TEST(ScoringGrid, AveragesAreas) {
  models::Grid map({320, 180});  // Two and a half pixels a cell.
  map.view()(2, 0) = 25;
  const std::vector<double> grid = to_grid(map.view());
  EXPECT_THAT(std::vector(grid.begin(), grid.begin() + 3), testing::ElementsAre(2, 2, 0));
}

TEST(ScoringGrid, KeepsAConstantMapConstant) {
  for (const Size size : {Size{317, 181}, Size{33, 47}}) {
    models::Grid map(size);
    std::ranges::fill(map.cells, 0.1F);
    EXPECT_TRUE(is_constant(to_grid(map.view())));
  }
}

TEST(ScoringGrid, BlursAFixationAlikeInBothDirections) {
  // Cells are 8 pixels wide and 5 high, and sigma is 35 pixels.
  const Size picture{1024, 360};
  const Fixation fixation{0, 0, 404, 182.5};
  const std::vector<double> density = recorded_density({&fixation, 1}, picture);
  const int cell = cell_of(fixation, picture);
  const double at_40_pixels = density[cell] * std::exp(-40.0 * 40 / (2 * 35 * 35));
  EXPECT_NEAR(density[cell + 5], at_40_pixels, 1e-12);
  EXPECT_NEAR(density[cell - 8 * kScoringGrid.width], at_40_pixels, 1e-12);
  EXPECT_NEAR(density[cell], 8 * 5 / (2 * M_PI * 35 * 35), 1e-7);
}

TEST(ClipScorer, TakesShuffledNegativesFromTheOtherClipsOnly) {
  const Gaze own(clip_of(1), FixationList{{0, 99, 100, 100}});
  const Gaze other(clip_of(15), FixationList{{0, 999, 1200, 100}, {0, 99, 100, 600}});
  models::Grid left_half({2, 1});
  left_half.cells[0] = 1;
  std::vector<double> all(kScoringGrid.area());
  own.tally(all, 1);
  ClipScorer alone(own, all);
  alone.add(left_half.view());
  EXPECT_FALSE(alone.scores().model[2].has_value());

  other.tally(all, 1);
  ClipScorer scorer(own, all);
  scorer.add(left_half.view());
  const Scores scores = scorer.scores().model;
  EXPECT_EQ(scores[0], 1);
  EXPECT_EQ(scores[1], 0.75);
  EXPECT_EQ(scores[2], 3.5 / 4);  // It beats three samples on the right, and ties with one.
}

TEST(ClipScorer, CountsConstantMapsAndRefusesBrokenOnes) {
  const Gaze gaze(clip_of(2, 5), FixationList{{0, 999, 100, 100}});
  std::vector<double> all(kScoringGrid.area());
  gaze.tally(all, 1);
  ClipScorer scorer(gaze, all);
  models::Grid map({4, 4});
  scorer.add(map.view());
  EXPECT_EQ(scorer.constant_maps(), 1);
  map.cells[5] = std::numeric_limits<float>::quiet_NaN();
  EXPECT_THAT([&] { scorer.add(map.view()); }, ThrowsMessage<Error>(HasSubstr("frame 1")));
}

}  // namespace
}  // namespace pulvinar::eval
