#include <gmock/gmock.h>

#include <random>

#include "stream/harness.h"
#include "support/clips.h"

namespace pulvinar::stream {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class DeviceFailureTest : public RunTest {
 protected:
  /// Breaks each of three devices in turn, at random calls from the first to the last.
  void check_failures(const std::vector<Job>& jobs, bool lasting) {
    const std::vector<Job> wanted = references(jobs);
    settings.overwrite = true;
    const std::vector healthy{faulty(), faulty(), faulty()};
    run(jobs, {healthy.begin(), healthy.end()});

    std::mt19937 random(7);
    for (std::uint32_t round = 0; round < 9; ++round) {
      const std::size_t victim = round % 3;
      const std::int64_t call = round == 0 ? 0 : random() % (healthy[victim]->calls() + 1);
      SCOPED_TRACE(testing::Message() << "device " << victim << ", call " << call);
      test::Faults faults{.seed = round, .jitter = 300us};
      Devices devices{faulty(faults), faulty(faults), faulty(faults)};
      (lasting ? faults.lifetime : faults.single_fault) = call;
      devices[victim] = faulty(faults);
      for (const StreamResult& result : run(jobs, devices).jobs) {
        ASSERT_EQ(result.outcome, Outcome::done) << result.error;
      }
      for (std::size_t index = 0; index < jobs.size(); ++index) {
        expect_same(jobs[index], wanted[index]);
      }
    }
    EXPECT_THAT(log(), HasSubstr(lasting ? "moving on" : "trying again"));
  }
};

TEST_F(DeviceFailureTest, PathwaysMoveAndLoseNoFrame) {
  settings.placement = options::Placement::pathways;
  check_failures({job(clip("in.mp4", 40), "out")}, true);
}

TEST_F(DeviceFailureTest, SegmentsMoveAndLoseNoFrame) {
  settings.placement = options::Placement::segments;
  check_failures({job(clip("in.mp4", 80), "out")}, true);
}

TEST_F(DeviceFailureTest, ReframingLosesNoFrameThatItHolds) {
  settings.product = options::Product::reframed;
  settings.look_ahead = 0.5;
  settings.placement = options::Placement::pathways;
  check_failures({job(clip("in.mp4", 40), "out")}, true);
}

TEST_F(DeviceFailureTest, StreamsMoveAndLoseNoFrame) {
  check_failures(several(4, {clip("in.mp4", 20)}), true);
}

TEST_F(DeviceFailureTest, RunningOutOfMemoryOnceLosesNoFrame) {
  settings.placement = options::Placement::segments;
  check_failures({job(clip("in.mp4", 80), "out")}, false);
}

TEST_F(DeviceFailureTest, TheVideoKeepsItsFramesAndItsSound) {
  Job steady = job(clip("in.mp4", 120, {144, 96}, true), "steady");
  steady.video_output = folder / "steady.mp4";
  run({steady});
  for (const options::Placement placement :
       {options::Placement::streams, options::Placement::segments}) {
    settings.placement = placement;
    Job moved = job(steady.input, "moved" + std::to_string(static_cast<int>(placement)));
    moved.video_output = folder / (moved.name + ".mp4");
    run({moved}, {faulty({.lifetime = 150}), faulty({.delay = 5ms})});

    EXPECT_TRUE(test::decode_frames(moved.video_output, "gray") ==
                test::decode_frames(steady.video_output, "gray"));
    EXPECT_EQ(test::probe_tracks(moved.video_output, "a").at(0).at("nb_frames"),
              test::probe_tracks(steady.video_output, "a").at(0).at("nb_frames"));
  }
  EXPECT_THAT(log(), HasSubstr("cpu has failed"));
}

TEST_F(DeviceFailureTest, WithNoDeviceLeftEveryJobFailsAndLeavesNothing) {
  const std::vector<Job> jobs = several(5, {clip("in.mp4", 60)});
  const Report report = run(jobs, {faulty({.lifetime = 50}), faulty({.lifetime = 90})});
  for (const StreamResult& result : report.jobs) {
    EXPECT_EQ(result.outcome, Outcome::failed);
    EXPECT_THAT(result.error, testing::ContainsRegex("broken down|has failed"));
  }
  EXPECT_THAT(files(), testing::ElementsAre("in.mp4"));
}

TEST_F(DeviceFailureTest, ARunningStreamKeepsItsLastDeviceAfterRunningOutOfMemory) {
  const Job only = job(clip("in.mp4", 300), "out");
  const Job wanted = references({only}).front();
  settings.overwrite = true;
  settings.placement = options::Placement::streams;
  const auto healthy = faulty();
  run({only}, {healthy});

  const Report report = run({only}, {faulty({.single_fault = healthy->calls() * 9 / 10})});
  ASSERT_EQ(report.jobs[0].outcome, Outcome::done) << report.jobs[0].error;
  expect_same(only, wanted);
}

TEST_F(DeviceFailureTest, AFileThatRunsOutOfMemoryAtOnceIsTriedAgainOnItsOnlyDevice) {
  const Report report = run({job(clip("in.mp4", 9), "out")}, {faulty({.single_fault = 5})});
  EXPECT_EQ(report.jobs[0].outcome, Outcome::done) << report.jobs[0].error;
  EXPECT_THAT(log(), HasSubstr("trying again, after: the faulty device is out of memory"));
}

}  // namespace
}  // namespace pulvinar::stream
