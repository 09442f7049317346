#include "models/reframe/crop_path.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>

#include "models/blobs.h"

namespace pulvinar::models {
namespace {

using test::Blob;
using testing::DoubleNear;
using testing::Each;

/// Ten pixels to a cell of the map.
struct Scenario {
  double seconds = 8;
  double rate = 25;
  double look_ahead = 2;
  double cut_at = -1;
  int frames_between_cuts = 1000;  ///< From that one on.
  Size picture{800, 450};
  Size crop{254, 450};

  /// Where the crop's middle is in each frame, in cells along its track.
  std::vector<double> follow(const std::function<std::vector<Blob>(double)>& scene) const {
    CropPath path(picture, crop);
    std::vector<double> middles;
    const auto take = [&] {
      const Point corner = path.next_corner();
      EXPECT_TRUE(corner.x >= 0 && corner.x + crop.width <= picture.width);
      EXPECT_TRUE(corner.y >= 0 && corner.y + crop.height <= picture.height);
      middles.push_back((corner.x + corner.y + std::min(crop.width, crop.height) / 2.0) / 10);
    };
    const int frames = static_cast<int>(seconds * rate);
    for (int frame = 0; frame < frames; ++frame) {
      path.observe(test::blobs({picture.width / 10, picture.height / 10}, scene(frame / rate)),
                   frame / rate,
                   cut_at >= 0 && frame >= cut_at * rate &&
                       (frame - std::lround(cut_at * rate)) % frames_between_cuts == 0);
      if (frame >= look_ahead * rate) take();
    }
    path.end();
    while (std::ssize(middles) < frames) take();
    return middles;
  }
};

Blob subject(double x, float height = 1) {
  return {{static_cast<float>(x), 20}, height};
}

std::vector<Blob> changing_sides(double time) {
  return {subject(time < 4 ? 20 : 60)};
}

std::vector<Blob> crossing(double time) {
  return {subject(std::clamp(40 + 12 * (time - 4), 20.0, 60.0))};
}

/// The greatest of the differences of an order, for each frame to that power.
double greatest_change(std::vector<double> values, int order) {
  for (int i = 0; i < order; ++i) {
    std::adjacent_difference(values.begin(), values.end(), values.begin());
    values.erase(values.begin());
  }
  return std::max(std::ranges::max(values), -std::ranges::min(values));
}

TEST(CropPath, IsExactlyStillOnASubjectThatFidgets) {
  std::mt19937 random(1);
  const auto path = Scenario{}.follow([&](double time) {
    return std::vector{subject(55 + 2 * std::sin(3 * time) + static_cast<int>(random() % 3) - 1)};
  });
  EXPECT_NEAR(path[0], 55, 2);
  EXPECT_THAT(path, Each(path[0]));
}

TEST(CropPath, StaysInTheMiddleOfNothing) {
  EXPECT_THAT(Scenario{}.follow([](double) { return std::vector<Blob>(); }),
              Each(DoubleNear(40, 0.11)));
}

TEST(CropPath, FollowsAWalkerWithoutTurningBack) {
  const auto walker = [](double time) { return 12 + 7 * time; };
  for (const double look_ahead : {2.0, 0.0}) {
    const auto path = Scenario{.look_ahead = look_ahead}.follow(
        [&](double time) { return std::vector{subject(walker(time))}; });
    EXPECT_TRUE(std::ranges::is_sorted(path));
    for (int frame = 0; frame < std::ssize(path); ++frame) {
      ASSERT_NEAR(path[frame], walker(frame / 25.0), look_ahead > 0 ? 8 : 12.7) << frame;
    }
  }
}

TEST(CropPath, ChoosesOneOfTwoSubjectsThatDoNotFitTogether) {
  for (const double gap : {19, 20, 22, 26, 34, 50}) {
    const auto path = Scenario{}.follow([&](double time) {
      const auto sway = static_cast<float>(0.3 * std::sin(6 * time));
      return std::vector{subject(40 - gap / 2, 1 + sway), subject(40 + gap / 2, 1 - sway)};
    });
    EXPECT_NEAR(std::abs(path[0] - 40), gap / 2, 4) << gap;
    EXPECT_THAT(path, Each(path[0])) << gap;
  }
}

TEST(CropPath, KeepsTwoSubjectsThatFit) {
  const auto path = Scenario{}.follow([](double) { return std::vector{subject(20), subject(33)}; });
  EXPECT_THAT(path, Each(DoubleNear(26.5, 1)));
}

TEST(CropPath, IgnoresABriefDistraction) {
  const auto path = Scenario{}.follow(
      [](double time) { return std::vector{subject(time > 4 && time < 4.4 ? 65 : 20)}; });
  EXPECT_THAT(path, Each(path[0]));
}

TEST(CropPath, CutsFromOneSubjectToAnotherThatIsFarAway) {
  const auto path = Scenario{}.follow(changing_sides);
  EXPECT_NEAR(path[90], 20, 3);
  EXPECT_NEAR(path[110], 60, 3);
  EXPECT_THAT(path, Each(testing::AnyOf(path.front(), path.back())));
}

TEST(CropPath, NeverJumpsTwiceWithinHalfASecond) {
  for (const double look_ahead : {0.0, 2.0}) {
    for (const int frames : {1, 3, 12, 14, 30}) {
      const auto path =
          Scenario{.look_ahead = look_ahead, .cut_at = 1, .frames_between_cuts = frames}.follow(
              [&](double time) {
                return std::vector{subject(std::lround(time * 25) / frames % 2 == 0 ? 20 : 60)};
              });
      for (int frame = 1, latest = -25; frame < std::ssize(path); ++frame) {
        if (std::abs(path[frame] - path[frame - 1]) < 4) continue;
        EXPECT_GT(frame - std::exchange(latest, frame), 12) << frames << ' ' << look_ahead;
      }
    }
  }
}

TEST(CropPath, PansSmoothlyAndInTimeWithASubjectThatCrosses) {
  const auto path = Scenario{}.follow(crossing);
  EXPECT_NEAR(path.front(), 20, 7);
  EXPECT_NEAR(path[100], 40, 5);
  EXPECT_NEAR(path.back(), 60, 7);
  EXPECT_LE(greatest_change(path, 1) * 25, 0.6 * 80);
  EXPECT_LE(greatest_change(path, 2) * 25 * 25, 2.0 * 80);
}

TEST(CropPath, JumpsAtACutAndNowhereElse) {
  const auto path = Scenario{.cut_at = 4}.follow(changing_sides);
  EXPECT_NEAR(path[99], 20, 1);
  EXPECT_NEAR(path[100], 60, 1);
  EXPECT_EQ(path.front(), path[99]);
  EXPECT_EQ(path[100], path.back());
}

TEST(CropPath, DoesNotJumpAtACutThatChangesLittle) {
  const auto path = Scenario{.cut_at = 4}.follow(
      [](double time) { return std::vector{subject(time < 4 ? 30 : 31)}; });
  EXPECT_THAT(path, Each(path[0]));
}

TEST(CropPath, DoesNotJumpBetweenFramesThatAreFarApart) {
  const auto path =
      Scenario{.seconds = 40, .rate = 1}.follow([](double time) { return crossing(time / 6); });
  EXPECT_NEAR(path.back(), 60, 7);
  EXPECT_LT(greatest_change(path, 1), 0.25 * 25.4);
}

TEST(CropPath, IsAlikeAtEveryFrameRate) {
  const auto slow = Scenario{.rate = 12}.follow(crossing);
  const auto fast = Scenario{.rate = 60}.follow(crossing);
  for (std::size_t frame = 0; frame < slow.size(); ++frame) {
    ASSERT_NEAR(slow[frame], fast[5 * frame], 2) << frame;
  }
}

TEST(CropPath, SlidesUpAndDownInATallPicture) {
  const auto path = Scenario{.seconds = 1, .picture{450, 800}, .crop{450, 254}}.follow([](double) {
    return std::vector{Blob{{10, 58}}};
  });
  EXPECT_THAT(path, Each(DoubleNear(58, 1)));
}

TEST(CropPath, TakesOneFrameAndFramesThatAreHoursApart) {
  const auto at_right = [](double) { return std::vector{subject(60)}; };
  EXPECT_THAT(Scenario{.seconds = 0.05}.follow(at_right), testing::ElementsAre(DoubleNear(60, 1)));
  EXPECT_THAT((Scenario{.seconds = 1e9, .rate = 1e-8}.follow(at_right)), Each(DoubleNear(60, 1)));
}

}  // namespace
}  // namespace pulvinar::models
