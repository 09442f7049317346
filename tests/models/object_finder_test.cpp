#include "models/detection/object_finder.h"

#include <gmock/gmock.h>

#include <random>

#include "models/detection/assignment.h"

namespace pulvinar::models {
namespace {

using testing::ElementsAre;

/// An ObjectFinder at 25 frames a second, with an ideal detector of 200x200 that misses what it
/// sees under 12 pixels wide.
class FinderRun {
 public:
  static constexpr Size kPicture{1200, 600};

  explicit FinderRun(DetectionSettings settings) : finder_(make_finder(std::move(settings))) {}

  /// Things that are marked `hot` draw attention. Looks come back `delay` frames later.
  std::vector<Region> step(const std::vector<Detection>& things, bool hot = true, int delay = 0) {
    Grid heat({60, 30});
    for (const Detection& thing : things) {
      const Rect cell = Box::around({thing.box.centre().x / 20, thing.box.centre().y / 20}, 2, 2)
                            .pixels_in(heat.size);
      for (int y = cell.y; hot && y < cell.y + cell.height; ++y)
        std::fill_n(&heat.view()(cell.x, y), cell.width, 1);
    }
    const double time = frame_++ / 25.0;
    finder_.advance({time, std::exchange(cut, false), motion}, heat);
    if (awaited_.empty()) {
      for (const Rect window : finder_.plan(time, spare))
        awaited_.push_back(look_at(window, things));
      if (!awaited_.empty()) finder_.await_looks();
      looks += std::ssize(awaited_);
      due_ = frame_ + delay;
    }
    if (!awaited_.empty() && frame_ >= due_) finder_.take_looks(std::exchange(awaited_, {}));
    return finder_.objects();
  }

  [[nodiscard]] std::vector<Rect> suspected() const { return finder_.suspected_boxes(); }

  std::ptrdiff_t looks = 0;
  bool cut = false;
  SpareLooks* spare = nullptr;
  std::shared_ptr<const FrameMotion> motion = std::make_shared<FrameMotion>();

 private:
  static ObjectFinder make_finder(DetectionSettings settings) {
    const auto detector = std::make_shared<Detector>();
    detector->layout = {.name = "ideal", .input = {{200, 200}}, .classes = {"person", "car"}};
    if (settings.classes.empty()) settings.classes = {true, true};
    return {detector, std::move(settings), kPicture, {}, false};
  }

  static Look look_at(Rect window, const std::vector<Detection>& things) {
    Look look{window, 200.0F / std::max(window.width, window.height)};
    for (Detection thing : things) {
      thing.box = thing.box.clipped(Box::of(window));
      if (thing.box.area() > 0 && thing.box.width() * look.scale >= 12)
        look.detections.push_back(thing);
    }
    return look;
  }

  ObjectFinder finder_;
  std::vector<Look> awaited_;
  int frame_ = 0;
  int due_ = 0;
};

Detection person_at(float x, float confidence = 0.9F, float width = 90) {
  return {Box::around({x, 300}, width, 2 * width), 0, confidence};
}

std::vector<std::int64_t> ids_of(const std::vector<Region>& objects) {
  std::vector<std::int64_t> ids;
  std::ranges::transform(objects, std::back_inserter(ids), &Region::id);
  return ids;
}

float overlap_of(const std::vector<Region>& objects, const Detection& thing) {
  return objects.size() == 1 ? intersection_over_union(Box::of(objects[0].box), thing.box) : 0;
}

TEST(ObjectFinder, TwoThatCrossKeepTheirIds) {
  FinderRun run({DetectOn::frame});
  std::vector<Region> objects;
  for (int frame = 0; frame < 80; ++frame) {
    std::vector things{person_at(300 + 6 * frame)};
    if (std::abs(frame - 40) > 4) things.push_back(person_at(780 - 6 * frame));
    objects = run.step(things);
  }
  ASSERT_THAT(ids_of(objects), ElementsAre(1, 2));
  EXPECT_GT(objects[0].box.x, objects[1].box.x);
}

TEST(ObjectFinder, AWeakDetectionContinuesATrackAndStartsNone) {
  FinderRun run({DetectOn::frame});
  run.step({person_at(200)});
  std::vector<Region> objects;
  for (int frame = 0; frame < 100; ++frame) {
    objects = run.step({person_at(200, 0.15F), person_at(800, 0.3F)});
    EXPECT_TRUE(frame >= 5 || objects.size() == 1);
  }
  EXPECT_THAT(objects, testing::IsEmpty());
  EXPECT_EQ(run.suspected().size(), 2);
  for (int frame = 0; frame < 10; ++frame) objects = run.step({person_at(200)});
  EXPECT_THAT(ids_of(objects), ElementsAre(1));
}

TEST(ObjectFinder, ABarelyConfidentThingMustLastToCount) {
  FinderRun run({DetectOn::frame});
  run.step({});
  for (int frame = 0; frame < 30; ++frame) {
    const bool is_shown = !run.step({person_at(200, 0.52F)}).empty();
    EXPECT_TRUE(is_shown ? frame >= 25 : frame <= 25) << frame;
  }
}

TEST(ObjectFinder, ColoursTellApartTwoThatMeetAndTurnBack) {
  FinderRun run({DetectOn::frame});
  std::vector<Region> objects;
  for (int frame = 0; frame < 80; ++frame) {
    const float apart = 4 * std::abs(frame - 40);
    std::vector things{person_at(590 - apart), person_at(610 + apart)};
    things[1].colors.fill(40);
    objects = run.step(things);
  }
  ASSERT_THAT(ids_of(objects), ElementsAre(1, 2));
  EXPECT_LT(objects[0].box.x, objects[1].box.x);
}

TEST(ObjectFinder, ATrackEndsWhenItsThingGoesOrTheShotDoes) {
  FinderRun run({DetectOn::frame});
  run.step({person_at(200)});
  run.cut = true;
  EXPECT_THAT(ids_of(run.step({person_at(200)})), ElementsAre(2));
  for (int frame = 0; frame < 25; ++frame) run.step({});
  EXPECT_THAT(run.step({}), testing::IsEmpty());
  for (int frame = 0; frame < 100; ++frame) run.step({});
  EXPECT_THAT(run.suspected(), testing::IsEmpty());
}

TEST(ObjectFinder, BoxesMoveWithTheCameraBetweenLooks) {
  FinderRun run({DetectOn::frame, 0.1});
  run.step({person_at(300)});
  std::vector<float> flow(2 * 30 * 15);
  std::fill_n(flow.begin(), 30 * 15, -1.0F);
  run.motion = std::make_shared<FrameMotion>(
      Planes<const float>{flow.data(), {30, 15}, 2},
      Size{30 * kernels::kFlowGridStep, 15 * kernels::kFlowGridStep}, FinderRun::kPicture);
  const float step = 40.0F / kernels::kFlowGridStep;
  for (int frame = 1; frame < 12; ++frame) {
    EXPECT_GT(overlap_of(run.step({}), person_at(300 + step * frame)), 0.95) << frame;
  }
  EXPECT_EQ(run.looks, 1);
}

TEST(ObjectFinder, LooksThatComeLateAreCarriedForward) {
  FinderRun run({DetectOn::frame});
  for (int frame = 0; frame < 80; ++frame) {
    const Detection thing = person_at(200 + 5 * frame);
    const std::vector<Region> objects = run.step({thing}, true, 6);
    if (frame < 30) continue;
    ASSERT_GT(overlap_of(objects, thing), 0.85) << frame;
    ASSERT_THAT(ids_of(objects), ElementsAre(1));
  }
}

TEST(ObjectFinder, AttentionFindsWhatIsTooSmallInTheWholeFrame) {
  FinderRun whole({DetectOn::frame});
  FinderRun attentive({DetectOn::attention, 10});
  for (int frame = 0; frame < 150; ++frame) {
    const Detection thing = person_at(300 + 1.5F * frame, 0.9F, 24);
    ASSERT_THAT(whole.step({thing}), testing::IsEmpty());
    const std::vector<Region> objects = attentive.step({thing});
    if (frame < 60) continue;
    ASSERT_GT(overlap_of(objects, thing), 0.5) << frame;
    ASSERT_THAT(ids_of(objects), ElementsAre(1));
  }
  EXPECT_LE(attentive.looks, 61);
}

TEST(ObjectFinder, AnIdleCameraCostsLittleButStillFindsWhatNeverMoves) {
  FinderRun run({DetectOn::attention, 25});
  for (int frame = 0; frame < 250; ++frame) run.step({});
  run.looks = 0;
  std::vector<Region> objects;
  for (int frame = 0; frame < 1500; ++frame) objects = run.step({person_at(500)}, false);
  EXPECT_THAT(ids_of(objects), ElementsAre(1));
  EXPECT_LT(run.looks, 75);
}

TEST(ObjectFinder, HeatThatNeverChangesStopsDrawingLooks) {
  FinderRun run({DetectOn::attention, 25});
  const Detection too_small = person_at(500, 0.9F, 4);
  for (int frame = 0; frame < 250; ++frame) run.step({too_small});
  run.looks = 0;
  for (int frame = 0; frame < 750; ++frame) run.step({too_small});
  EXPECT_LT(run.looks, 40);
}

TEST(ObjectFinder, ASlowDetectorGetsFewWindowsAtOnce) {
  FinderRun run({DetectOn::attention, 100});
  for (int frame = 0; frame < 310; ++frame) {
    if (frame == 100) run.looks = 0;
    run.step({person_at(100 + frame, 0.9F, 30), person_at(1100 - frame, 0.9F, 30)}, true, 20);
  }
  EXPECT_LE(run.looks, 12);
}

TEST(ObjectFinder, ABusyCameraBorrowsOnlyWhatOthersLeave) {
  const auto looks_of_busy = [](int idle_cameras) {
    SpareLooks spare;
    std::vector runs(2 + idle_cameras, FinderRun({DetectOn::frame, 2}));
    std::fill(runs.begin() + 2, runs.end(), FinderRun({DetectOn::attention, 5}));
    for (int frame = 0; frame < 500; ++frame) {
      for (FinderRun& run : runs) {
        run.spare = &spare;
        run.step({});
      }
    }
    EXPECT_GE(runs[1].looks, 40) << "its own budget";
    return runs[0].looks + runs[1].looks;
  };
  EXPECT_NEAR(looks_of_busy(0), 81, 1);
  EXPECT_THAT(looks_of_busy(1), testing::AllOf(testing::Gt(90), testing::Lt(182)));
}

TEST(ObjectFinder, ClassesAndMasksLeaveThingsOut) {
  const Shape left{"left", {{0, 0}, {0.3F, 0}, {0.3F, 1}, {0, 1}}};
  FinderRun run({.on = DetectOn::frame, .classes = {true, false}, .masks = {left}});
  const Detection kept = person_at(600);
  EXPECT_GT(overlap_of(run.step({person_at(100), kept, {person_at(900).box, 1, 0.9F}}), kept),
            0.99);
}

TEST(MergedDetections, AThingThatAWindowCutsIsStillOne) {
  const Box thing{180, 50, 260, 150};
  const Look cut{{0, 0, 200, 200}, 1, {{thing.clipped({0, 0, 200, 200}), 0, 0.95F}}};
  const Look whole{{150, 0, 200, 200}, 1, {{thing, 0, 0.6F}, {{300, 50, 330, 90}, 0, 0.5F}}};
  const std::vector<MergedDetection> merged = merge_looks(std::array{cut, whole}, {600, 200});
  ASSERT_EQ(merged.size(), 2);
  EXPECT_FLOAT_EQ(intersection_over_union(merged[0].box, thing), 1);

  ObjectTracker tracker({600, 200}, 0.4F);
  for (int frame = 0; frame < 6; ++frame) {
    tracker.predict({frame * 0.2});
    tracker.correct({frame == 0 ? &whole : &cut, 1});
    EXPECT_GT(intersection_over_union(tracker.objects().at(0).detection.box, thing), 0.9);
  }
}

TEST(Assignment, IsTheBestOfAll) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 50; ++trial) {
    Grid gains({1 + trial % 5, 1 + trial / 10});
    for (float& gain : gains.cells) gain = std::uniform_real_distribution(-0.5F, 1.0F)(random);
    float best = 0;
    std::array columns{0, 1, 2, 3, 4};
    do {
      float sum = 0;
      for (int row = 0; row < gains.size.height; ++row) {
        if (columns[row] < gains.size.width) sum += std::max(gains.view()(columns[row], row), 0.0F);
      }
      best = std::max(best, sum);
    } while (std::ranges::next_permutation(columns).found);
    for (const auto& [row, column] : best_assignment(gains.view()))
      best -= gains.view()(column, row);
    EXPECT_NEAR(best, 0, 1e-5) << trial;
  }
}

}  // namespace
}  // namespace pulvinar::models
