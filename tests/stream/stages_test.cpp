#include <gmock/gmock.h>

#include "stream/harness.h"

namespace pulvinar::stream {
namespace {

using namespace std::chrono_literals;

class StagesTest : public RunTest {
 protected:
  StagesTest() { settings.overwrite = true; }

  /// The records, and then the video.
  std::array<std::string, 2> results(const std::string& stages,
                                     const Devices& devices = open("cpu")) {
    settings.stages = options::parse_stages(stages);
    Job one = job(input, "out");
    one.video_output = folder / "out.y4m";
    const StreamResult result = run({one}, devices).jobs[0];
    EXPECT_EQ(result.outcome, Outcome::done) << result.error;
    return {test::read_file(one.meta_output), test::read_file(one.video_output)};
  }

  std::string input = clip("in.mp4", 8);
};

TEST_F(StagesTest, GiveTheSameOnOneDeviceAsEachOnItsOwn) {
  const std::string stages =
      "edges device=cpu ! filter chain=dim device=cpu ! lines count=2 device=cpu ! features "
      "count=20";
  const auto together = results(stages);
  EXPECT_THAT(
      together[0],
      testing::ContainsRegex(R"("regions":.*"stages":\{"edges":.*"lines":\[\{.*"features":\[\{)"));
  EXPECT_TRUE(results(stages, {faulty({.jitter = 200us}), faulty({.jitter = 200us}), faulty()}) ==
              together);
  EXPECT_FALSE(results("")[1] == together[1]);
}

TEST_F(StagesTest, GiveTheSameInSegmentsAsInSequence) {
  const std::string stages =
      "features count=20 descriptors ! filter chain=simplify ! edges ! features count=9 ! lines "
      "count=2";
  input = clip("long.mp4", 50);
  const auto in_sequence = results(stages);
  settings.placement = options::Placement::segments;
  EXPECT_TRUE(results(stages, {faulty({.jitter = 200us}), faulty()}) == in_sequence);
  EXPECT_THAT(log(), testing::HasSubstr("placement: segments ("));
}

TEST_F(StagesTest, CornersKeepTheirIdsWhenADeviceFails) {
  input = clip("long.mp4", 40);
  settings.placement = options::Placement::streams;
  const auto healthy = faulty();
  const auto wanted = results("features count=20", {healthy, faulty()});
  for (const int tenths : {3, 5, 8}) {
    const auto failing = faulty({.lifetime = healthy->calls() * tenths / 10});
    EXPECT_TRUE(results("features count=20", {failing, faulty()}) == wanted) << tenths;
  }
  EXPECT_THAT(log(), testing::HasSubstr("has failed"));
}

TEST_F(StagesTest, SeeWhatTheFiltersBeforeThemHaveMade) {
  results("filter chain=0.5 ! edges");
  EXPECT_THAT(column(folder / "out.jsonl", "pixels"), testing::Each(0));
  results("edges ! filter chain=0.5");
  EXPECT_THAT(column(folder / "out.jsonl", "pixels"), testing::Each(testing::Gt(100)));
}

TEST_F(StagesTest, MoveFromADeviceThatFailsAndLoseNoFrame) {
  const std::string stages = "edges device=cpu ! filter chain=invert device=cpu ! edges device=cpu";
  settings.placement = options::Placement::streams;
  const std::vector healthy{faulty(), faulty(), faulty()};
  const auto wanted = results(stages, {healthy.begin(), healthy.end()});
  for (const std::size_t victim : {0, 1, 2}) {
    Devices devices{faulty(), faulty(), faulty()};
    devices[victim] = faulty({.lifetime = healthy[victim]->calls() * 2 / 3});
    EXPECT_TRUE(results(stages, devices) == wanted) << victim;
  }
  EXPECT_THAT(log(), testing::HasSubstr("has failed"));
}

}  // namespace
}  // namespace pulvinar::stream
