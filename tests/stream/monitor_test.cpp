#include "stream/engine/monitor.h"

#include <gtest/gtest.h>

namespace pulvinar::stream {
namespace {

TEST(LatencyHistogram, QuantilesAreNeverLowAndAtMostATenthHigh) {
  LatencyHistogram histogram;
  for (int millisecond = 1; millisecond <= 1000; ++millisecond) histogram.add(millisecond / 1000.0);
  for (const double share : {0.01, 0.5, 0.9, 0.99, 1.0}) {
    EXPECT_GE(histogram.quantile(share), share);
    EXPECT_LE(histogram.quantile(share), share * 1.1);
  }
  EXPECT_EQ(histogram.count_up_to(0.064), 64);
  EXPECT_EQ(histogram.count(), 1000);
}

TEST(LatencyHistogram, TakesAnyDelay) {
  LatencyHistogram histogram;
  EXPECT_EQ(histogram.quantile(0.99), 0);
  histogram.add(0);
  histogram.add(1e6);
  EXPECT_EQ(histogram.quantile(1), 1e6);
}

TEST(Monitor, ProgressCoversEndedAndOpenStreams) {
  Monitor monitor;
  monitor.expect_jobs(2);
  monitor.open(0, "first");
  monitor.update(0, [](StreamStatus& status) { status.frames_out = 30; });
  monitor.close(0, StreamState::ended);
  EXPECT_EQ(monitor.progress().frames_expected, std::nullopt);
  EXPECT_EQ(monitor.progress().share_done, 0.5);

  monitor.open(1, "second");
  monitor.update(1, [](StreamStatus& status) {
    status.frames_out = 5;
    status.frames_expected = 10;
  });
  const Progress progress = monitor.progress();
  EXPECT_EQ(progress.frames_out, 35);
  EXPECT_EQ(progress.frames_expected, 40);
  EXPECT_EQ(progress.share_done, 35 / 40.0);
  EXPECT_EQ(monitor.streams().size(), 1);
}

TEST(Monitor, PreviewsAreWantedOnlyOnceAskedFor) {
  Monitor monitor;
  monitor.open(0, "camera");
  EXPECT_FALSE(monitor.wants_preview(0));
  EXPECT_FALSE(monitor.preview(0));
  EXPECT_TRUE(monitor.wants_preview(0));
  EXPECT_FALSE(monitor.preview(7));
}

TEST(Monitor, PreviewsAreNotMadeFasterThanTheyAreCollected) {
  Monitor monitor;
  monitor.open(0, "camera");
  monitor.preview(0);
  for (const int frame : {1, 2}) {
    EXPECT_TRUE(monitor.wants_preview(0));
    monitor.set_preview(0, {{}, {}, frame});
  }
  EXPECT_FALSE(monitor.wants_preview(0));
  EXPECT_EQ(monitor.preview(0).value_or(Preview{}).frame, 2);
  EXPECT_TRUE(monitor.wants_preview(0));
}

}  // namespace
}  // namespace pulvinar::stream
