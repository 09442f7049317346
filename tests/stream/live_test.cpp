#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "stream/harness.h"
#include "support/clips.h"

namespace pulvinar::stream {
namespace {

using namespace std::chrono_literals;

class PacedTest : public RunTest {
 protected:
  PacedTest() { settings.realtime = true; }

  std::string fast_clip(int frames) {
    return test::make_clip(folder / "in.mp4", {.frames = frames, .rate = 200});
  }
};

TEST_F(PacedTest, AFileTakesItsOwnTimeAndGivesTheSameResults) {
  const Job paced = job(clip("in.mp4", 8), "out");  // Too few frames for any to be dropped.
  const Report report = run({paced});
  EXPECT_GE(report.seconds, 7 / 25.0);
  EXPECT_EQ(report.latency.count(), 8);
  expect_same(paced, reference(paced));
}

// The device takes at most 8 frames in 100 ms, of the 20 that come. Without drops, the last frame
// would wait for 3 s, and every frame would be written.
TEST_F(PacedTest, ASlowStageCostsFramesAndNotLatency) {
  const Job paced = job(fast_clip(400), "out");
  Running running({paced}, settings, {faulty({.delay = 100ms})});
  std::int64_t most_waiting = 0;
  ASSERT_TRUE(eventually([&] {
    const StreamStatus now = running.status(0);
    most_waiting = std::max(most_waiting, now.frames_in - now.frames_out - now.dropped);
    return now.frames_in == 400;
  }));
  const StreamResult result = running.stop().jobs.at(0);

  EXPECT_GT(result.dropped, 0);
  EXPECT_LE(most_waiting, 0.2 * 200 + 5) << "a fifth of a second waits, and 5 are on their way";
  const std::vector<double> times = column(paced.meta_output, "time");
  EXPECT_EQ(times.size(), result.frames);
  EXPECT_EQ(std::ranges::adjacent_find(times, std::greater_equal{}), times.end());
}

TEST_F(PacedTest, ABlockedOutputHoldsUpNeitherAnotherStreamNorTheStop) {
  const std::string input = fast_clip(2000);
  Job blocked = job(input, "blocked", 0);
  blocked.meta_output = folder / "unread";
  ASSERT_EQ(mkfifo(blocked.meta_output.c_str(), 0600), 0);
  const int reader = ::open(blocked.meta_output.c_str(), O_RDONLY | O_NONBLOCK);
  fcntl(reader, F_SETPIPE_SZ, 4096);

  Running running({blocked, job(input, "free", 1)}, settings, open("cpu"));
  ASSERT_TRUE(eventually([&] {
    int unread = 0;
    return ioctl(reader, FIONREAD, &unread) == 0 && unread > 0 && running.status(0).dropped > 0;
  }));
  EXPECT_TRUE(running.reaches_frame(1, running.status(1).frames_out + 50));
  const Report report = running.stop();
  close(reader);
  EXPECT_EQ(report.jobs[0].outcome, Outcome::failed);
  EXPECT_EQ(report.jobs[1].outcome, Outcome::interrupted);
}

TEST_F(PacedTest, RecordsCanBeReadWhileItRuns) {
  const Job paced = job(fast_clip(2000), "out");
  Running running({paced}, settings, open("cpu"));
  ASSERT_TRUE(running.reaches_frame(0, 3));
  EXPECT_GE(std::ranges::count(test::read_file(paced.meta_output), '\n'), 3);
}

TEST_F(PacedTest, PicturesAreDrawnForWhoeverAsks) {
  settings.serve.emplace();
  Running running({job(fast_clip(2000), "out")}, settings, open("cpu"));
  ASSERT_TRUE(running.reaches_frame(0, 3));
  EXPECT_EQ(std::ranges::count(running.monitor().stage_times(), "draw", &StageTime::stage), 0);

  std::optional<Preview> preview;
  ASSERT_TRUE(eventually([&] { return (preview = running.monitor().preview(0)).has_value(); }));
  EXPECT_EQ(preview->picture.picture.format.size, (Size{64, 48}));
}

}  // namespace
}  // namespace pulvinar::stream
