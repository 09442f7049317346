#include "models/reframe/path_planner.h"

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
  float speed = 0;                 ///< In analysis pixels a frame.
  Size picture{800, 450};
  Ratio aspect{9, 16};
  std::optional<Layout> layout = Layout::crop;
  std::vector<Rect> objects{};
  std::function<Content(double)> content = [](double) { return Content::footage; };

  using Scene = std::function<std::vector<Blob>(double)>;

  [[nodiscard]] std::vector<Framing> frame(const Scene& scene) const {
    PathPlanner planner({picture, {0, 0, picture.width, picture.height}, {}, aspect}, layout);
    std::vector<Framing> framings;
    const int frames = static_cast<int>(seconds * rate);
    for (int frame = 0; frame < frames; ++frame) {
      const double time = frame / rate;
      Cues cues =
          attention_cues(test::blobs({picture.width / 10, picture.height / 10}, scene(time)));
      cues.content = content(time);
      cues.speed = speed;
      planner.observe(cues, objects, time,
                      cut_at >= 0 && frame >= cut_at * rate &&
                          (frame - std::lround(cut_at * rate)) % frames_between_cuts == 0);
      if (frame >= look_ahead * rate) framings.push_back(planner.next());
    }
    planner.end();
    while (std::ssize(framings) < frames) framings.push_back(planner.next());
    return framings;
  }

  /// Where the crop's middle is in each frame, in cells along its track.
  [[nodiscard]] std::vector<double> follow(const Scene& scene) const {
    std::vector<double> middles;
    for (const Framing& framing : frame(scene)) {
      const auto& [corner, crop] = framing.crop;
      EXPECT_TRUE(corner.x >= 0 && corner.x + crop.width <= picture.width);
      EXPECT_TRUE(corner.y >= 0 && corner.y + crop.height <= picture.height);
      middles.push_back((corner.x + corner.y + std::min(crop.width, crop.height) / 2.0) / 10);
    }
    return middles;
  }

  /// The first letter of each second's first layout.
  [[nodiscard]] std::string layouts(const Scene& scene) const {
    std::string letters;
    const std::vector<Framing> framings = frame(scene);
    for (int second = 0; second < seconds; ++second) {
      letters += name_of(framings.at(std::lround(second * rate)).layout)[0];
    }
    return letters;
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

TEST(PathPlanner, IsExactlyStillOnASubjectThatFidgets) {
  std::mt19937 random(1);
  const auto path = Scenario{}.follow([&](double time) {
    return std::vector{subject(55 + 2 * std::sin(3 * time) + static_cast<int>(random() % 3) - 1)};
  });
  EXPECT_NEAR(path[0], 55, 2);
  EXPECT_THAT(path, Each(path[0]));
}

TEST(PathPlanner, StaysInTheMiddleOfNothing) {
  EXPECT_THAT(Scenario{}.follow([](double) { return std::vector<Blob>(); }),
              Each(DoubleNear(40, 0.11)));
}

TEST(PathPlanner, FollowsAWalkerWithoutTurningBack) {
  const auto walker = [](double time) { return 12 + 7 * time; };
  for (const double look_ahead : {60.0, 2.0, 0.0}) {
    const auto path = Scenario{.look_ahead = look_ahead}.follow(
        [&](double time) { return std::vector{subject(walker(time))}; });
    EXPECT_TRUE(std::ranges::is_sorted(path));
    for (int frame = 0; frame < std::ssize(path); ++frame) {
      ASSERT_NEAR(path[frame], walker(frame / 25.0), look_ahead > 0 ? 8 : 12.7) << frame;
    }
  }
}

TEST(PathPlanner, ChoosesOneOfTwoSubjectsThatDoNotFitTogether) {
  for (const double gap : {19, 20, 22, 26, 34, 50}) {
    const auto path = Scenario{}.follow([&](double time) {
      const auto sway = static_cast<float>(0.3 * std::sin(6 * time));
      return std::vector{subject(40 - gap / 2, 1 + sway), subject(40 + gap / 2, 1 - sway)};
    });
    EXPECT_NEAR(std::abs(path[0] - 40), gap / 2, 4) << gap;
    EXPECT_THAT(path, Each(path[0])) << gap;
  }
}

TEST(PathPlanner, KeepsTwoSubjectsThatFit) {
  const auto path = Scenario{}.follow([](double) { return std::vector{subject(20), subject(33)}; });
  EXPECT_THAT(path, Each(DoubleNear(26.5, 1)));
}

TEST(PathPlanner, IgnoresABriefDistraction) {
  const auto path = Scenario{}.follow(
      [](double time) { return std::vector{subject(time > 4 && time < 4.4 ? 65 : 20)}; });
  EXPECT_THAT(path, Each(path[0]));
}

TEST(PathPlanner, CutsFromOneSubjectToAnotherThatIsFarAway) {
  const auto path = Scenario{}.follow(changing_sides);
  EXPECT_NEAR(path[90], 20, 3);
  EXPECT_NEAR(path[110], 60, 3);
  EXPECT_THAT(path, Each(testing::AnyOf(path.front(), path.back())));
}

TEST(PathPlanner, NeverJumpsTwiceWithinHalfASecond) {
  for (const double look_ahead : {0.0, 2.0, 60.0}) {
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

TEST(PathPlanner, PansSmoothlyAndInTimeWithASubjectThatCrosses) {
  const auto path = Scenario{}.follow(crossing);
  EXPECT_NEAR(path.front(), 20, 7);
  EXPECT_NEAR(path[100], 40, 5);
  EXPECT_NEAR(path.back(), 60, 7);
  EXPECT_LE(greatest_change(path, 1) * 25, 0.6 * 80);
  EXPECT_LE(greatest_change(path, 2) * 25 * 25, 2.0 * 80);
}

TEST(PathPlanner, FollowsFastActionMoreReadily) {
  const auto play = [](double time) {
    Blob players = subject(40 + 6 * std::sin(2 * time));
    players.sigma = 14;
    return std::vector{players};
  };
  const auto range = [](const std::vector<double>& path) {
    return std::ranges::max(path) - std::ranges::min(path);
  };
  EXPECT_EQ(range(Scenario{}.follow(play)), 0);
  EXPECT_GT(range(Scenario{.speed = 4}.follow(play)), 5);
}

TEST(PathPlanner, JumpsAtACutAndNowhereElse) {
  const auto path = Scenario{.cut_at = 4}.follow(changing_sides);
  EXPECT_NEAR(path[99], 20, 1);
  EXPECT_NEAR(path[100], 60, 1);
  EXPECT_EQ(path.front(), path[99]);
  EXPECT_EQ(path[100], path.back());
}

TEST(PathPlanner, JumpsAtEachCutEvenIfShotsHaveFewFrames) {
  const auto path =
      Scenario{.seconds = 9, .rate = 1, .look_ahead = 60, .cut_at = 3, .frames_between_cuts = 3}
          .follow(
              [](double time) { return std::vector{subject(time >= 3 && time < 6 ? 60 : 20)}; });
  EXPECT_NEAR(path[4], 60, 3);
  EXPECT_NEAR(path[7], 20, 3);
}

TEST(PathPlanner, DoesNotJumpAtACutThatChangesLittle) {
  const auto path = Scenario{.cut_at = 4}.follow(
      [](double time) { return std::vector{subject(time < 4 ? 30 : 31)}; });
  EXPECT_THAT(path, Each(path[0]));
}

TEST(PathPlanner, DoesNotJumpBetweenFramesThatAreFarApart) {
  const auto path =
      Scenario{.seconds = 40, .rate = 1}.follow([](double time) { return crossing(time / 6); });
  EXPECT_NEAR(path.back(), 60, 7);
  EXPECT_LT(greatest_change(path, 1), 0.25 * 25.4);
}

TEST(PathPlanner, IsAlikeAtEveryFrameRate) {
  const auto slow = Scenario{.rate = 12}.follow(crossing);
  const auto fast = Scenario{.rate = 60}.follow(crossing);
  for (std::size_t frame = 0; frame < slow.size(); ++frame) {
    ASSERT_NEAR(slow[frame], fast[5 * frame], 2) << frame;
  }
}

TEST(PathPlanner, SlidesUpAndDownInATallPictureAndLeavesRoomAboveAHead) {
  const Scenario tall{.seconds = 1, .picture{450, 800}, .aspect{16, 9}};
  EXPECT_THAT(tall.follow([](double) {
    return std::vector{Blob{{10, 58}}};
  }),
              Each(DoubleNear(58, 3)));
  const auto with_hands = [](double) { return std::vector{Blob{{20, 30}}, Blob{{20, 49}, 0.6F}}; };
  EXPECT_THAT(tall.follow(with_hands), Each(testing::Le(30 + 12.7 - 7)));
}

TEST(PathPlanner, StartsWithWhoeverHoldsAttentionForTheWholeShot) {
  const auto scene = [](double time) {
    return std::vector{subject(20, time < 3 ? 1.05F : 0.5F), subject(60)};
  };
  EXPECT_NEAR(Scenario{.look_ahead = 2}.follow(scene).front(), 20, 4);
  EXPECT_THAT(Scenario{.look_ahead = 60}.follow(scene), Each(DoubleNear(60, 4)));
}

TEST(PathPlanner, PlansAShotThatIsLongerThanItSeesAhead) {
  const auto scene = [](double time) { return changing_sides(std::fmod(time, 8)); };
  const auto path = Scenario{.seconds = 40, .look_ahead = 10}.follow(scene);
  for (int second = 2; second < 40; second += 4) {
    EXPECT_NEAR(path[25 * second], second % 8 == 2 ? 20 : 60, 4) << second;
  }
}

TEST(PathPlanner, KeepsAnObjectWholeWhateverDrawsTheEye) {
  const auto framings = Scenario{.objects{{600, 100, 120, 200}}}.frame(
      [](double) { return std::vector{subject(50)}; });
  for (const Framing& framing : framings) {
    ASSERT_LE(framing.crop.corner.x, 600);
    ASSERT_GE(framing.crop.corner.x + 254, 720);
  }
}

TEST(PathPlanner, SplitsTheScreenOnlyForTwoWhoDoNotFitTogether) {
  const auto at = [](const std::vector<double>& places) {
    return [=](double) {
      std::vector<Blob> blobs;
      for (const double x : places) blobs.push_back(subject(x));
      return blobs;
    };
  };
  const Scenario free{.seconds = 2, .layout{}};
  EXPECT_EQ(free.layouts(at({20, 60})), "ss");
  EXPECT_EQ(free.layouts(at({30, 44})), "cc");
  EXPECT_EQ(free.layouts(at({15, 40, 65})), "cc");
  EXPECT_EQ(free.layouts(at({40})), "cc");
  const Scenario split{.seconds = 2, .layout = Layout::split};
  EXPECT_EQ(split.layouts(at({15, 40, 65})), "ss");
  EXPECT_EQ(split.layouts(at({40})), "cc");

  const Framing framing = free.frame(at({60, 20})).front();
  const Crop second = framing.second.value_or(Crop{});
  EXPECT_NEAR(framing.crop.corner.x + framing.crop.size.width / 2.0, 200, 10);
  EXPECT_NEAR(second.corner.x + second.size.width / 2.0, 600, 10);
  EXPECT_NEAR(1.0 * second.size.width / second.size.height, 9.0 / 8, 0.01);
}

TEST(PathPlanner, ShowsTitlesWholeEvenWithoutACut) {
  // A letter for each second: graphics, footage, unclear or nothing.
  const auto layouts_for = [](const std::string& contents) {
    const auto content = [&](double time) {
      return static_cast<Content>(
          std::string_view("fgnu").find(contents.at(static_cast<int>(time))));
    };
    const auto seconds = static_cast<double>(contents.size());
    return Scenario{.seconds = seconds, .look_ahead = 60, .layout{}, .content = content}.layouts(
        [](double) { return std::vector{subject(40)}; });
  };
  EXPECT_EQ(layouts_for("ngggnffff"), "fffffcccc");
  EXPECT_EQ(layouts_for("ffffgggg"), "ccccffff");
  EXPECT_EQ(layouts_for("ffffgffff"), "ccccccccc");
  EXPECT_EQ(layouts_for("gguuuugg"), "ffffffff");
  EXPECT_EQ(layouts_for("gguuuuuu"), "ffcccccc");
}

TEST(AttentionCues, FavourTheOneOfTwoThatMoves) {
  const Grid map = test::blobs({80, 45}, {subject(20), subject(60)});
  const Grid speed = test::blobs({80, 45}, {subject(60, 0.2F)});
  const Cues cues = attention_cues(map, &speed);
  EXPECT_GT(cues.columns[60], 2 * cues.columns[20]);
  EXPECT_NEAR(std::reduce(cues.columns.begin(), cues.columns.end()), 1, 1e-4);
  EXPECT_NEAR(cues.peak_rows[20], 20.0 / 45, 0.03);
}

TEST(PathPlanner, TakesOneFrameAndFramesThatAreHoursApart) {
  const auto at_right = [](double) { return std::vector{subject(60)}; };
  EXPECT_THAT(Scenario{.seconds = 0.05}.follow(at_right), testing::ElementsAre(DoubleNear(60, 1)));
  EXPECT_THAT((Scenario{.seconds = 1e9, .rate = 1e-8}.follow(at_right)), Each(DoubleNear(60, 1)));
}

}  // namespace
}  // namespace pulvinar::models
