#include "stream/sources/feed.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "stream/harness.h"
#include "stream/placement/rig.h"

namespace pulvinar::stream {
namespace {

constexpr Size kSize{64, 48};

class FeedTest : public testing::Test {
 protected:
  /// A textured square that moves a pixel to the right with each frame, over a textured ground.
  Item item(int frame) {
    Item made;
    made.frame.time = frame;
    made.frame.buffer.picture.format.size = kSize;
    made.frame.passthrough.emplace_back();
    made.luma = {devices_[0]->memory(), kSize, 1};
    for (int y = 0; y < kSize.height; ++y) {
      for (int x = 0; x < kSize.width; ++x) {
        const bool square = std::abs(x - frame - 24) < 8 && std::abs(y - 24) < 8;
        const double u = square ? x - frame : x;
        made.luma[0](x, y) = static_cast<float>(128 + 50 * (std::sin(0.7 * u) + std::sin(0.8 * y)));
      }
    }
    return made;
  }

  Feed feed(FeedLimits limits) {
    return {rig_.analyser(Site::on(*rig_.working_units().front()), kSize), limits};
  }

 private:
  Devices devices_ = open("cpu");
  Monitor monitor_;
  Rig rig_{devices_, {.pathway = Pathway::dynamic_only, .map = true}, {monitor_}};
};

TEST_F(FeedTest, DropsTheOldestFramesAndKeepsTheirSound) {
  Feed live = feed({.analysing = 2, .held = 2, .backlog = 2});
  int dropped = 0;
  for (int frame = 0; frame < 9; ++frame) dropped += static_cast<int>(live.offer(item(frame)));
  live.end_run();

  std::vector<double> times;
  std::size_t passthrough = 0;
  while (const std::optional<Item> taken = live.take({})) {
    times.push_back(taken->frame.time);
    passthrough += taken->frame.passthrough.size();
  }
  EXPECT_THAT(times, testing::ElementsAre(0, 1, 7, 8));
  EXPECT_EQ(dropped, 5);
  EXPECT_EQ(passthrough, 9);
}

TEST_F(FeedTest, ADropIsNoBurstOfMotion) {
  const auto top_speed = [](Feed& from) {
    from.take({});
    return std::ranges::max(from.take({}).value().analysis.map.cells);
  };
  Feed dropping = feed({.analysing = 1, .held = 1, .backlog = 1});
  for (int frame = 0; frame < 3; ++frame) dropping.offer(item(frame));
  Feed fast = feed({.analysing = 2, .held = 2});
  for (const int frame : {0, 2}) fast.push(item(frame), {});

  const float unscaled = top_speed(fast);
  EXPECT_GT(unscaled, 0.5);
  EXPECT_NEAR(top_speed(dropping), unscaled / 2, 1e-3);
}

TEST_F(FeedTest, AFileWaitsForRoomUntilItIsStopped) {
  Feed file = feed({.analysing = 2, .held = 2});
  std::stop_source stop;
  stop.request_stop();
  EXPECT_TRUE(file.push(item(0), {}));
  EXPECT_TRUE(file.push(item(1), {}));
  EXPECT_FALSE(file.push(item(2), stop.get_token()));
}

}  // namespace
}  // namespace pulvinar::stream
