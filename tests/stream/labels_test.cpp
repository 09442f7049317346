#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <set>

#include "core/error.h"
#include "models/labels/updatable_recogniser.h"
#include "stream/harness.h"
#include "support/clips.h"
#include "support/disc_scenes.h"

namespace pulvinar::stream {
namespace {

using models::Classification;
using testing::HasSubstr;

/// Tells bars from stripes by the direction of their edges, and knows nothing else.
class EdgeRecogniser final : public models::Recogniser {
 public:
  [[nodiscard]] std::string_view family() const override { return "edges"; }
  [[nodiscard]] const std::vector<std::string>& classes() const override { return names; }
  [[nodiscard]] models::InputShape input() const override { return {.side = 24, .channels = 3}; }
  [[nodiscard]] models::TensorFile store() const override { return {}; }

  [[nodiscard]] std::unique_ptr<models::Classifier> load(models::Queues queues) const override {
    return std::make_unique<Loaded>(*this, *queues.front());
  }

  /// The new name replaces "bars".
  [[nodiscard]] std::shared_ptr<const Recogniser> with_class(const std::string& name,
                                                             std::span<const models::Example>,
                                                             models::Queues) const override {
    auto wiser = std::make_shared<EdgeRecogniser>();
    wiser->names[0] = name;
    return wiser;
  }

  std::vector<std::string> names{"bars", "stripes"};
  std::function<void(const models::ImageBatch&)> on_batch = [](auto&) {};

 private:
  struct Loaded final : models::Classifier {
    Loaded(const EdgeRecogniser& of, devices::Queue& on) : model(of), queue(on) {}

    std::vector<Classification> classify(const models::ImageBatch& images) override {
      model.on_batch(images);
      queue.finish();
      std::vector<Classification> classifications(images.count());
      for (int index = 0; index < images.count(); ++index) {
        classifications[index] = classification_on(images.planes[3 * index + 1]);
      }
      return classifications;
    }

    const EdgeRecogniser& model;
    devices::Queue& queue;
  };

  static Classification classification_on(ImageView<const std::uint8_t> image) {
    float across = 1;
    float down = 1;
    for (int y = 1; y < image.size.height; ++y) {
      for (int x = 1; x < image.size.width; ++x) {
        across += std::abs(image(x, y) - image(x - 1, y));
        down += std::abs(image(x, y) - image(x, y - 1));
      }
    }
    const float share = std::max(across, down) / (across + down);
    return {across > down ? 0 : 1, share, share > 0.65F};
  }
};

class LabelsTest : public RunTest {
 protected:
  LabelsTest() {
    settings.model = options::kClassicModel;
    settings.pathway = models::Pathway::static_only;
    settings.overwrite = true;
  }

  Job named(const std::string& input, const std::string& name, int stream = 0) {
    Job made = job(input, name, stream);
    made.recogniser = recogniser;
    return made;
  }

  std::string parade(int frames, const std::vector<test::Disc>& discs = test::kTwoDiscs) {
    return test::write_disc_video(folder / "in.y4m", discs, frames);
  }

  /// The label of the region over each frame's `disc`, or "none".
  std::vector<std::string> labels_on(
      const test::Disc& disc, Job input, const std::function<void(int)>& after_frame = [](int) {}) {
    std::vector<std::string> labels;
    input.on_record = [&](const Record& record, const auto&) {
      const Point centre = disc.centre(std::lround(record.time * 25));
      labels.emplace_back("none");
      for (const models::Region& region : record.regions) {
        const Rect box = region.box;
        if (centre.x > box.x && centre.x < box.x + box.width && centre.y > box.y &&
            centre.y < box.y + box.height) {
          labels.back() = region.label;
        }
      }
      after_frame(static_cast<int>(record.frame));
    };
    const StreamResult result = run({input}).jobs.at(0);
    EXPECT_EQ(result.outcome, Outcome::done) << result.error;
    return labels;
  }

  std::shared_ptr<EdgeRecogniser> model = std::make_shared<EdgeRecogniser>();
  std::shared_ptr<models::UpdatableRecogniser> recogniser =
      std::make_shared<models::UpdatableRecogniser>(model);
};

TEST_F(LabelsTest, KnownThingsAreNamedFromTheFirstFrameWithFewLooks) {
  int looks = 0;
  model->on_batch = [&](const models::ImageBatch& images) { looks += images.count(); };
  const Job both = named(parade(26), "out");
  EXPECT_THAT(labels_on(test::kTwoDiscs[0], both), testing::Each("bars"));
  EXPECT_EQ(looks, 2 * 4) << "at 0, 0.2 and 0.4 s, and then after half a second";
  EXPECT_THAT(labels_on(test::kTwoDiscs[1], both), testing::Each("stripes"));
  EXPECT_THAT(test::read_file(both.meta_output), HasSubstr(R"(,"label":"bars","confidence":0.)"));
}

TEST_F(LabelsTest, WhatIsNothingKnownGetsNoLabel) {
  const test::Disc checks{"checks", {60, 48}, {1, 0}};
  const Job unknown = named(parade(8, {checks}), "out");
  EXPECT_THAT(labels_on(checks, unknown), testing::Each(""));
  EXPECT_THAT(test::read_file(unknown.meta_output), testing::Not(HasSubstr("label")));
}

TEST_F(LabelsTest, ALessonCountsFromTheNextFrame) {
  const auto teach = [&](int frame) {
    if (frame == 2) recogniser->learn("fence", {}, {});
  };
  EXPECT_THAT(labels_on(test::kTwoDiscs[0], named(parade(5), "out"), teach),
              testing::ElementsAre("bars", "bars", "bars", "fence", "fence"));
}

TEST_F(LabelsTest, EveryPlacementAndEveryDelayGivesTheSameRecords) {
  const std::string input = test::ffmpeg(
      "-i " + parade(40) + " -pix_fmt yuv420p -g 10 -preset ultrafast", folder / "in.mp4");
  const Job wanted = named(input, "wanted");
  run({wanted});
  ASSERT_THAT(test::read_file(wanted.meta_output), HasSubstr("stripes"));
  const test::Faults slow{.jitter = std::chrono::microseconds(300)};
  for (const options::Placement placement :
       {options::Placement::pathways, options::Placement::streams, options::Placement::segments}) {
    settings.placement = placement;
    const std::vector jobs{named(input, "first"), named(input, "second", 1)};
    run(jobs, {faulty(slow), faulty(slow), faulty(slow)});
    expect_same(jobs[0], wanted);
  }
  EXPECT_THAT(log(), HasSubstr("placement: pathways (static on cpu#2, dynamic on cpu); "
                               "recognition: edges on cpu#3; decoder"));
}

TEST_F(LabelsTest, ItsDeviceDoesNothingElseAndIsAccountedFor) {
  Running running({named(parade(3), "out")}, settings, open("cpu,cpu"));
  running.wait();
  std::set<std::string> stages;
  for (const StageTime& time : running.monitor().stage_times()) {
    if (time.device == "cpu#2" || time.stage == "crop") {
      stages.insert(fmt::format("{} {} {}", time.stage, time.device, time.frames));
    }
  }
  EXPECT_THAT(stages, testing::ElementsAre("crop host 2", "recognition cpu#2 2"));
}

TEST_F(LabelsTest, EitherDeviceMayFailAndTheOtherDoesItAll) {
  const Job wanted = named(parade(30), "wanted");
  run({wanted});
  for (const int victim : {0, 1}) {
    const std::vector pair{faulty(), faulty()};
    int batches = 0;
    model->on_batch = [&](auto&) {
      if (++batches == 2) pair[victim]->break_down();
    };
    const Job moved = named(wanted.input, "moved");
    EXPECT_EQ(run({moved}, {pair.begin(), pair.end()}).jobs.at(0).error, "");
    expect_same(moved, wanted);
  }
  EXPECT_THAT(log(), HasSubstr("recognition is moving on"));
  EXPECT_THAT(log(), HasSubstr("moved: moving on"));
}

TEST_F(LabelsTest, AModelThatThrowsFailsTheJobAndLeavesNoOutput) {
  model->on_batch = [](auto&) { throw Error("it is puzzled"); };
  EXPECT_EQ(run({named(parade(3), "out")}).jobs.at(0).error, "it is puzzled");
  model->on_batch = [](auto&) { throw DeviceError("out of memory"); };
  EXPECT_EQ(run({named(parade(3), "out")}, open("cpu,cpu")).jobs.at(0).error, "out of memory");
  EXPECT_THAT(files(), testing::ElementsAre("in.y4m"));
}

TEST_F(LabelsTest, ALiveInputNeitherWaitsForASlowModelNorPilesUpWork) {
  settings.realtime = true;
  std::atomic<bool> held = true;
  model->on_batch = [&](auto&) { EXPECT_TRUE(eventually([&] { return !held; })); };
  Job camera = named(parade(10), "out");
  camera.on_record = [&](const Record& record, const auto&) {
    EXPECT_THAT(record.regions, testing::Each(testing::Field(&models::Region::label, "")));
    for (const models::Region& region : record.regions) EXPECT_EQ(region.views.size(), 1);
    held = record.time < 0.35;
  };
  EXPECT_EQ(run({camera}).jobs.at(0).outcome, Outcome::done);
  EXPECT_FALSE(held) << "the last frame came out";
}

}  // namespace
}  // namespace pulvinar::stream
