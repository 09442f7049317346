#include "stream/engine/stage_clock.h"

#include <gtest/gtest.h>

#include <vector>

#include "devices/cpu/cpu_device.h"

namespace pulvinar::stream {
namespace {

/// Gives times as CUDA does: in milliseconds, as a float. Any other event counts as time 0.
class CoarseEvent final : public devices::Event {
 public:
  explicit CoarseEvent(double seconds) : seconds_(seconds) {}

  void wait() const override {}

  [[nodiscard]] double seconds_since(const Event& earlier) const override {
    const auto* known = dynamic_cast<const CoarseEvent*>(&earlier);
    return static_cast<float>(1000 * (seconds_ - (known != nullptr ? known->seconds_ : 0))) /
           1000.0;
  }

 private:
  double seconds_;
};

TEST(StageQueue, SpansKeepTheirPlacesAfterADay) {
  constexpr double kDay = 86'400;
  Monitor monitor;
  trace::Timeline timeline;
  const auto device = devices::make_cpu_device();
  const StageQueue queue(*device, StageClock({monitor, &timeline}, "static", "cpu"));
  for (int index = 0; index < 20; ++index) {
    const double begin = kDay + index * 0.001;
    queue.account(
        {std::make_shared<CoarseEvent>(begin), std::make_shared<CoarseEvent>(begin + 0.0009)}, 1);
  }

  std::vector<double> microseconds;
  timeline.write_json([&](std::string_view event) {
    const std::size_t field = event.find("\"ts\":");
    if (field != event.npos)
      microseconds.push_back(std::stod(std::string(event.substr(field + 5))));
  });
  ASSERT_EQ(microseconds.size(), 20);
  for (int index = 1; index < 20; ++index) {
    EXPECT_NEAR(microseconds[index] - microseconds[index - 1], 1000, 0.01);
  }
}

}  // namespace
}  // namespace pulvinar::stream
