#include <algorithm>
#include <csignal>

#include "cli/program_test.h"

namespace pulvinar::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

constexpr int kLongClipFrames = 5000;

/// The clip takes many seconds at this size, and each test ends the run within its first.
class LongRun : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    write_y4m("a.y4m", kLongClipFrames, {32, 32});
  }

  static std::vector<std::string> command(const std::string& options = "") {
    return words(
        "pulvinar run a.y4m --devices cpu --size 320x240 -o out.mp4 --meta out.jsonl "
        "--maps out.npy " +
        options);
  }

  static void await_frames() {
    await([] {
      return std::ranges::any_of(files_in(), [](const std::string& name) {
        std::error_code gone;
        return name.find("out.npy") != std::string::npos &&
               fs::file_size(name, gone) > sizeof(float) * 320 * 240 * 3 && !gone;
      });
    });
  }

  static void expect_outputs_end_together() {
    const std::size_t frames = probe_frame_times("out.mp4").size();
    EXPECT_GE(frames, 3U);
    EXPECT_LT(frames, kLongClipFrames);
    EXPECT_EQ(field_of_each(read_file("out.jsonl"), "/frame").size(), frames);
    EXPECT_EQ(npy_shape("out.npy"), fmt::format("({}, 240, 320)", frames));
    EXPECT_THAT(files_in(), ElementsAre("a.y4m", "out.jsonl", "out.mp4", "out.npy"));
  }
};

TEST_F(LongRun, ASignalFinishesTheOutputsAtTheSameFrame) {
  for (const int signal : {SIGINT, SIGTERM}) {
    for (const char* name : {"out.mp4", "out.jsonl", "out.npy"}) fs::remove(name);
    Process run(command("--json"));
    await_frames();
    run.signal(signal);
    const Outcome outcome = run.wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(json_at(outcome.out, "/inputs/0/status"), "interrupted");
    expect_outputs_end_together();
  }
}

class InterruptedReframing : public LongRun {
 protected:
  std::size_t frames_written(std::vector<std::string> reframe) {
    reframe[1] = "reframe";
    Process run(reframe);
    await_frames();
    run.signal(SIGINT);
    EXPECT_EQ(run.wait().status, 1);
    expect_outputs_end_together();
    return probe_frame_times("out.mp4").size();
  }
};

TEST_F(InterruptedReframing, WritesTheFramesThatItHolds) {
  EXPECT_GT(frames_written(command("--look-ahead 2")), 2 * 25U);
}

TEST_F(InterruptedReframing, DoesNotWaitForAllThatItHasPlanned) {
  EXPECT_LT(frames_written(command()), 60 * 25U);
}

TEST_F(LongRun, WhatWasInterruptedIsNotSkipped) {
  Process run(command());
  await_frames();
  run.signal(SIGINT);
  run.wait();
  const auto status = [] {
    return json_at(run_program(command("--skip-existing --json --duration 0.1")).out,
                   "/inputs/0/status");
  };
  EXPECT_EQ(status(), "done");
  EXPECT_EQ(status(), "skipped");
}

TEST_F(LongRun, ASignalIsTheNormalEndOfALiveRun) {
  Process run(command("--realtime --json"));
  await_frames();
  run.signal(SIGINT);
  const Outcome outcome = run.wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_GT(std::stod(json_at(outcome.out, "/latency/p99")), 0);
  expect_outputs_end_together();
}

TEST_F(LongRun, AKillLeavesNothingHalfWrittenUnderAFinalName) {
  write_file("out.mp4", "earlier");
  Process run(command("--overwrite"));
  await_frames();
  run.signal(SIGKILL);
  EXPECT_EQ(run.wait().status, 128 + SIGKILL);
  EXPECT_EQ(read_file("out.mp4"), "earlier");
  EXPECT_FALSE(fs::exists("out.jsonl"));
  EXPECT_FALSE(fs::exists("out.npy"));
}

TEST_F(LongRun, AFullDiskLeavesTheEarlierFiles) {
  write_file("out.mp4", "earlier");
  write_file("out.npy", "earlier");
  const std::string run = "pulvinar run a.y4m --model classic -y -o out.mp4 ";
  expect_error("ulimit -f 64; " + run + "--maps out.npy", 1, "cannot write out.npy");
  expect_error("ulimit -f 2; " + run + "--quality 1 --duration 20", 1, "cannot write out.mp4");
  expect_error(run + "--meta /dev/full", 1, "No space left on device");
  EXPECT_EQ(read_file("out.mp4"), "earlier");
  EXPECT_EQ(read_file("out.npy"), "earlier");
  EXPECT_THAT(files_in(), ElementsAre("a.y4m", "out.mp4", "out.npy"));
}

TEST_F(LongRun, AClosedPipeIsAnErrorOnlyIfAnotherOutputIsLost) {
  const Outcome content = succeed("pulvinar run a.y4m a.y4m -q --meta - | head -n 1");
  EXPECT_THAT(field_of_each(content.out, "/frame"), ElementsAre("0"));
  EXPECT_EQ(content.err, "");
  expect_error("pulvinar run a.y4m --meta - -o out.mp4 | true", 1, "standard output");
  EXPECT_THAT(files_in(), ElementsAre("a.y4m"));
}

using Memory = ProgramTest;

TEST_F(Memory, DoesNotGrowWithTheClip) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer holds on to freed memory";
#endif
  const auto peak_kb = [](int frames) {
    write_y4m("a.y4m", frames, {160, 120});
    const Outcome outcome = run_program(
        words("pulvinar run a.y4m -y --devices cpu -o a.mp4 --meta a.txt --maps a.npy"));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return static_cast<double>(outcome.peak_memory_kb);
  };
  const double short_clip = peak_kb(300);  // Long enough to fill the batches of many cores.
  EXPECT_LT(peak_kb(1500), 1.1 * short_clip);
}

}  // namespace
}  // namespace pulvinar::test
