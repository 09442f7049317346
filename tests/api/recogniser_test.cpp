#include <gmock/gmock.h>
#include <pulvinar/pulvinar.h>

#include <future>

#include "support/disc_scenes.h"
#include "support/process.h"

namespace pulvinar::test {
namespace {

using testing::ElementsAre;

const std::vector<Disc> kChecks{{"checks", {60, 48}, {1, 0}}};

Frame grey_frame(const std::string& pixels, Size size = kDiscSceneSize) {
  return {PixelFormat::gray8, size, {pixels.data()}};
}

std::string label_of(const Result& result) {
  return result.regions().at(0).label();
}

class RecogniserTest : public testing::Test {
 protected:
  ScratchFolder folder;
  std::string model = train_on_discs(folder.path());
  Options options{{"devices", "cpu"},
                  {"model", "classic"},
                  {"pathway", "static"},
                  {"size", "80"},
                  {"recognize", model}};
};

TEST_F(RecogniserTest, AProcessorGivesTheCommandLinesLabelsFromPixelsThatAreLongGone) {
  constexpr int kFrames = 12;
  const Outcome program =
      run_program({"pulvinar", "run", write_disc_video(folder / "in.y4m", kTwoDiscs, kFrames),
                   "--meta", "-", "--devices", "cpu", "--model", "classic", "--pathway", "static",
                   "--size", "80", "--recognize", model});
  Processor processor(options);
  for (int frame = 0; frame < kFrames; ++frame) {
    processor.push(grey_frame(disc_frame(kTwoDiscs, frame)));
  }
  std::string records;
  while (const auto result = processor.pop()) {
    records += result->json() + '\n';
    for (const Region& region : result->regions()) {
      EXPECT_EQ(region.label(), region.box().y < 30 ? "bars" : "stripes");
      EXPECT_GT(region.confidence(), 0.5);
    }
  }
  EXPECT_EQ(records, program.out);
  EXPECT_THAT(records, testing::HasSubstr("stripes"));
}

TEST_F(RecogniserTest, AProcessorLearnsFromFramesForItselfAloneAndSavesIt) {
  Processor taught(options);
  Processor other(options);
  const std::string scene = disc_frame(kChecks, 0);
  EXPECT_NE(label_of(taught.process(grey_frame(scene))), "checks");

  std::vector<std::string> pixels(4);
  std::vector<Frame> examples;
  for (int index = 0; index < 4; ++index) {
    pixels[index] = disc_frame({{"checks", {24, 24}, {}, 17.0F + 3 * index}}, 0, {48, 48});
    examples.push_back(grey_frame(pixels[index], {48, 48}));
  }
  Recogniser recogniser = taught.recogniser();
  EXPECT_THROW(recogniser.learn("two\nlines", examples), UsageError);
  EXPECT_THROW(recogniser.learn("checks", std::vector<Frame>{}), UsageError);
  EXPECT_THROW(recogniser.learn("checks", {Frame{}}), UsageError);
  auto elsewhere = std::async(std::launch::async, [&] { recogniser.learn("checks", examples); });
  taught.process(grey_frame(scene));
  elsewhere.get();
  EXPECT_EQ(label_of(taught.process(grey_frame(scene))), "checks");
  EXPECT_THAT(other.recogniser().classes(), ElementsAre("bars", "stripes"));

  EXPECT_THROW(recogniser.save(model), Error);
  recogniser.save(model, true);
  EXPECT_EQ(label_of(Processor(options).process(grey_frame(scene))), "checks");
}

TEST_F(RecogniserTest, APipelineLearnsFromItsRegionsWhileItRuns) {
  Pipeline pipeline({write_disc_video(folder / "in.y4m", kChecks, 20)}, options);
  std::vector<std::string> labels;
  pipeline.run([&](const Result& result) {
    labels.push_back(label_of(result));
    if (result.frame() == 11) pipeline.recogniser().learn("checks", result.regions());
  });
  ASSERT_EQ(labels.size(), 20);
  for (int frame = 0; frame < 20; ++frame)
    EXPECT_EQ(labels[frame] == "checks", frame > 11) << frame;
  EXPECT_THAT(pipeline.recogniser().classes(), ElementsAre("bars", "stripes", "checks"));

  Processor plain(Options{{"devices", "cpu"}, {"model", "classic"}, {"pathway", "static"}});
  const std::vector<Region> unnamed = plain.process(grey_frame(disc_frame(kChecks, 0))).regions();
  EXPECT_EQ(unnamed.at(0).label(), "");
  EXPECT_THROW(pipeline.recogniser().learn("checks", unnamed), UsageError);
  EXPECT_THROW(std::ignore = plain.recogniser(), UsageError);
}

}  // namespace
}  // namespace pulvinar::test
