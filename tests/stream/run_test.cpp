#include <gmock/gmock.h>
#include <sched.h>
#include <sys/stat.h>
#include <tbb/info.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <thread>

#include "stream/harness.h"
#include "support/clips.h"

namespace pulvinar::stream {
namespace {

using namespace std::chrono_literals;
using models::Pathway;
using testing::ElementsAre;
using testing::HasSubstr;

std::set<std::string> stages_of(const Monitor& monitor) {
  std::set<std::string> stages;
  for (const StageTime& time : monitor.stage_times()) stages.insert(time.stage);
  return stages;
}

TEST_F(RunTest, EveryOutputGetsEveryFrame) {
  Job all = job(clip("in.mp4", 23, {144, 96}, true), "out");
  all.video_output = folder / "out.mp4";
  const StreamResult result = run({all}).jobs.at(0);

  ASSERT_EQ(result.outcome, Outcome::done) << result.error;
  EXPECT_EQ(result.frames, 23);
  EXPECT_EQ(test::probe_frame_times(all.video_output).size(), 23);
  EXPECT_EQ(test::probe_tracks(all.video_output, "a").size(), 1);
  EXPECT_EQ(read_maps(all.maps_output).size(), 23 * kAnalysisSize.area());
  const std::vector<double> times = column(all.meta_output, "time");
  ASSERT_EQ(times.size(), 23);
  for (int frame = 0; frame < 23; ++frame) EXPECT_NEAR(times[frame] - times[0], frame / 25.0, 1e-3);
  EXPECT_THAT(log(), testing::MatchesRegex("device: cpu [^\n]*one device[^\n]*h264[^\n]*\n"));
}

TEST_F(RunTest, APathwayThatNoOutputNeedsIsSkipped) {
  const std::string input = clip("in.mp4", 4);
  const auto stages = [&](const Job& one) {
    Running running({one}, settings, open("cpu"));
    EXPECT_EQ(running.wait().jobs.at(0).frames, 4);
    return stages_of(running.monitor());
  };
  settings.pathway = Pathway::dynamic_only;
  EXPECT_FALSE(stages(job(input, "dynamic")).contains("static"));

  settings.pathway = Pathway::static_only;
  Job maps_alone = job(input, "maps");
  maps_alone.meta_output.clear();
  EXPECT_FALSE(stages(maps_alone).contains("dynamic"));
  EXPECT_TRUE(stages(job(input, "with-cuts")).contains("dynamic"));
  EXPECT_EQ(read_maps(folder / "maps.npy"), read_maps(folder / "with-cuts.npy"));
}

TEST_F(RunTest, TheViewLeavesTheRecordsAsTheyAre) {
  settings.pathway = Pathway::dynamic_only;
  settings.view = models::View::panel;
  Job panel = job(clip("in.mp4", 8), "panel");
  panel.video_output = folder / "panel.mp4";
  ASSERT_EQ(run({panel}).jobs.at(0).outcome, Outcome::done);
  expect_same(panel, reference(panel));
}

TEST_F(RunTest, AFailedJobLeavesEarlierFilesAndOtherJobsAlone) {
  settings.overwrite = true;
  const std::string input = clip("in.mp4", 6);
  test::write_file(folder / "text.mp4", "no video");
  test::write_file(folder / "bad.jsonl", "earlier");
  test::write_file(folder / "full.jsonl", "earlier");
  Job full_disk = job(input, "full", 1);
  full_disk.maps_output = "/dev/full";
  const Report report = run({job(folder / "text.mp4", "bad", 0), full_disk, job(input, "good", 2)});

  EXPECT_EQ(report.jobs[0].outcome, Outcome::failed);
  EXPECT_EQ(report.jobs[1].outcome, Outcome::failed);
  EXPECT_THAT(report.jobs[1].error, HasSubstr("/dev/full"));
  EXPECT_EQ(report.jobs[2].outcome, Outcome::done);
  EXPECT_EQ(test::read_file(folder / "bad.jsonl"), "earlier");
  EXPECT_EQ(test::read_file(folder / "full.jsonl"), "earlier");
  EXPECT_THAT(files(), ElementsAre("bad.jsonl", "full.jsonl", "good.jsonl", "good.npy", "in.mp4",
                                   "text.mp4"));
}

TEST_F(RunTest, AnOutputThatCannotBeOpenedFailsBeforeAnyWork) {
  Job one = job(clip("in.mp4", 4), "out");
  one.maps_output = folder / "missing/out.npy";
  Running running({one}, settings, open("cpu"));
  EXPECT_EQ(running.wait().jobs.at(0).outcome, Outcome::failed);
  EXPECT_THAT(stages_of(running.monitor()), testing::IsEmpty());
  EXPECT_THAT(files(), ElementsAre("in.mp4"));
}

TEST_F(RunTest, JobsShareOneMetadataFile) {
  std::vector<Job> jobs = several(3, {clip("in.mp4", 5)});
  for (Job& one : jobs) one.meta_output = folder / "all.jsonl";
  run(jobs);
  const std::vector<double> streams = column(folder / "all.jsonl", "stream");
  for (int stream = 0; stream < 3; ++stream) EXPECT_EQ(std::ranges::count(streams, stream), 5);
}

TEST_F(RunTest, ManyFilesOfManySizesAreOpenedAFewAtATime) {
  settings.size = models::NativeSize{};
  std::vector<Job> jobs;
  for (int index = 0; index < 60; ++index) {
    const int width = 20 + index % 12;
    const std::string path = folder / (std::to_string(index) + ".pgm");
    test::write_file(path,
                     "P5 " + std::to_string(width) + " 16 255 " + std::string(width * 16, 'x'));
    jobs.push_back({path, path, "", folder / "all.jsonl", "", "", index});
  }
  Running running(jobs, settings, open("cpu"));
  std::size_t most_open = 0;
  ASSERT_TRUE(eventually([&] {
    most_open = std::max(most_open, running.monitor().streams().size());
    return running.monitor().progress().jobs_ended == jobs.size();
  }));
  for (const StreamResult& result : running.wait().jobs)
    EXPECT_EQ(result.frames, 1) << result.error;
  EXPECT_LE(most_open, 2 * tbb::info::default_concurrency() + 4);
}

TEST_F(RunTest, StoppingFinishesEveryOutputAtTheSameFrame) {
  const std::string input = clip("in.mp4", 400);
  for (const auto placement : {options::Placement::pathways, options::Placement::segments}) {
    settings.placement = placement;
    Job all = job(input, "out" + std::to_string(static_cast<int>(placement)));
    all.video_output = folder / (all.name + ".mp4");
    Running running({all}, settings, {faulty({.delay = 30ms}), faulty({.delay = 30ms})});
    ASSERT_TRUE(running.reaches_frame(0, 12));
    const StreamResult result = running.stop().jobs.at(0);

    ASSERT_EQ(result.outcome, Outcome::interrupted) << result.error;
    EXPECT_LT(result.frames, 400);
    EXPECT_EQ(test::probe_frame_times(all.video_output).size(), result.frames);
    EXPECT_EQ(column(all.meta_output, "frame").size(), result.frames);
    EXPECT_EQ(read_maps(all.maps_output).size(), result.frames * kAnalysisSize.area());
  }
}

TEST_F(RunTest, StoppingAtAnyMomentLeavesWholeOutputsOrNone) {
  const Job wanted = reference(job(clip("in.mp4", 60), "out"));
  const std::string records = test::read_file(wanted.meta_output);
  settings.placement = options::Placement::segments;
  for (std::uint32_t round = 0; round < 15; ++round) {
    const Job one = job(wanted.input, "out" + std::to_string(round));
    Running running({one}, settings, {faulty({.seed = round, .jitter = 1ms}), faulty()});
    std::this_thread::sleep_for(round * round * 300us);
    const StreamResult result = running.stop().jobs.at(0);

    EXPECT_NE(result.outcome, Outcome::failed) << result.error;
    ASSERT_EQ(std::filesystem::exists(one.meta_output), result.frames > 0);
    if (result.frames == 0) continue;
    EXPECT_EQ(column(one.meta_output, "frame").size(), result.frames);
    EXPECT_TRUE(records.starts_with(test::read_file(one.meta_output)));
  }
}

TEST_F(RunTest, StoppingEndsAWaitForAnInput) {
  ASSERT_EQ(mkfifo((folder / "silent").c_str(), 0600), 0);
  Running running({job(folder / "silent", "out")}, settings, open("cpu"));
  ASSERT_TRUE(eventually([&] { return !running.monitor().streams().empty(); }));
  EXPECT_EQ(running.stop().jobs.at(0).outcome, Outcome::interrupted);
  EXPECT_THAT(files(), ElementsAre("silent"));
}

TEST_F(RunTest, ATraceHasASpanForEachStage) {
  settings.trace = folder / "trace.json";
  Job all = job(clip("in.mp4", 4), "out");
  all.video_output = folder / "out.mp4";
  run({all});
  const std::string trace = test::read_file(settings.trace);
  for (const std::string stage : {"decode", "scale", "intake", "static", "dynamic", "fusion",
                                  "regions", "track", "draw", "encode", "write"}) {
    EXPECT_THAT(trace, HasSubstr(R"("ph":"X","name":")" + stage + '"'));
  }
}

/// TBB counts the cores once, so this needs a process of its own.
class OneCoreDeathTest : public RunTest {
 protected:
  int run_pinned() {
    cpu_set_t one_core{};
    CPU_SET(sched_getcpu(), &one_core);
    if (sched_setaffinity(0, sizeof one_core, &one_core) != 0) return 2;
    const std::string input = clip("in.mp4", 30);
    for (const auto placement : {options::Placement::pathways, options::Placement::segments}) {
      settings.placement = placement;
      if (run({{input, "in", "", "/dev/null", ""}}, open("cpu,cpu")).jobs[0].frames != 30) return 1;
    }
    std::filesystem::remove_all(folder.path());
    return 0;
  }
};

TEST_F(OneCoreDeathTest, IsEnough) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(run_pinned()), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace pulvinar::stream
