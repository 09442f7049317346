#include "media/write/decode_times.h"

#include <gmock/gmock.h>

#include <vector>

namespace pulvinar::media {
namespace {

std::vector<std::int64_t> decode_times(int delay, const std::vector<std::int64_t>& shown) {
  DecodeTimes times(delay);
  for (const std::int64_t pts : shown) times.add_frame(pts, 400);
  std::vector<std::int64_t> result(shown.size());
  for (std::int64_t& dts : result) dts = times.next();
  return result;
}

TEST(DecodeTimes, AreThePresentationTimesWithoutReordering) {
  EXPECT_THAT(decode_times(0, {0, 400, 800}), testing::ElementsAre(0, 400, 800));
}

TEST(DecodeTimes, StartEarlyByWholeFrames) {
  EXPECT_THAT(decode_times(2, {0, 400, 800, 1200}), testing::ElementsAre(-800, -400, 0, 400));
}

TEST(DecodeTimes, RiseAndNeverPassTheirPacketAtAVariableRate) {
  const std::vector<std::int64_t> shown{0, 400, 401, 9000, 9400, 9410, 9420, 20'000, 20'001};
  const std::vector<std::int64_t> dts = decode_times(3, shown);
  for (const std::vector<int>& coded :
       {std::vector{0, 4, 1, 2, 3, 8, 5, 6, 7}, std::vector{0, 4, 2, 1, 3, 8, 6, 5, 7}}) {
    for (std::size_t packet = 1; packet < coded.size(); ++packet) {
      EXPECT_GT(dts[packet], dts[packet - 1]);
      EXPECT_LE(dts[packet], shown[coded[packet]]);
    }
  }
}

}  // namespace
}  // namespace pulvinar::media
