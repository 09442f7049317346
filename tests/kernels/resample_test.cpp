#include <gmock/gmock.h>

#include <algorithm>

#include "devices/cpu/cpu_device.h"
#include "kernels/kernel_table.h"
#include "kernels/operator_table.h"
#include "support/backend_test.h"
#include "support/test_picture.h"

namespace pulvinar::kernels {
namespace {

using test::TestPicture;

constexpr std::array kAllLayouts{ChromaLayout::planar_420, ChromaLayout::interleaved_420,
                                 ChromaLayout::planar_444};

/// Each case runs both as a rule on the back end, and through the host's own code.
class ResampleTest : public test::BackendTest {
 protected:
  struct Case {
    PictureFormat from;
    Point corner;
    Size window;
    Size to;
  };

  std::array<std::vector<int>, 2> results(const Case& each, const TestPicture::Pattern& pattern) {
    std::array<std::vector<int>, 2> samples;
    for (const bool on_host : {false, true}) {
      devices::Queue& used = on_host ? *host_queue_ : queue();
      const TestPicture source(used, each.from, pattern);
      TestPicture target(used, {each.to, each.from.layout}, test::flat_pattern(0), {.gap = 3});
      const auto rules =
          resampling(components_of(source.on_device()), each.corner, each.window,
                     components_of(target.on_device()), {0, 0, each.to.width, each.to.height});
      if (on_host) {
        cpu::resample(rules);
      } else {
        for (const auto& rule : rules) {
          kernels_for(device()).operators->sweep(used, rule, rule.target.plane.size, 1);
        }
      }
      samples.at(on_host ? 1 : 0) = target.download();
    }
    return samples;
  }

  void expect(const Case& each, const TestPicture::Pattern& whole,
              const TestPicture::Pattern& part) {
    EXPECT_THAT(
        results(each, whole),
        testing::Each(TestPicture(*host_queue_, {each.to, each.from.layout}, part).download()));
  }

 private:
  std::shared_ptr<devices::Device> host_ = devices::make_cpu_device();
  std::unique_ptr<devices::Queue> host_queue_ = host_->make_queue();
};
ON_EVERY_BACKEND(ResampleTest);

/// Pixels from one of a channel's samples to the next.
int pitch_of(ChromaLayout layout, int channel) {
  return channel == 0 || layout == ChromaLayout::planar_444 ? 1 : 2;
}

int speckle(int channel, int x, int y) {
  return (x * x * 97 + y * y * 31 + channel * 59) % 256;
}

TEST_P(ResampleTest, CopiesExactlyFromEvenCorners) {
  for (const ChromaLayout layout : kAllLayouts) {
    expect({{{24, 20}, layout}, {12, 6}, {12, 14}, {12, 14}}, speckle, [&](int c, int x, int y) {
      return speckle(c, x + 12 / pitch_of(layout, c), y + 6 / pitch_of(layout, c));
    });
  }
}

TEST_P(ResampleTest, MovesAndScalesLumaAndChromaTogether) {
  for (const ChromaLayout layout : kAllLayouts) {
    // Four levels a pixel, at each sample's centre.
    const auto ramp = [&](int c, int x, int /*y*/) {
      return 2 * pitch_of(layout, c) * (2 * x + 1);
    };
    expect({{{60, 8}, layout}, {5.5F, 0}, {12, 8}, {12, 8}}, ramp,
           [&](int c, int x, int y) { return ramp(c, x, y) + 22; });
    expect({{{60, 8}, layout}, {10, 0}, {12, 8}, {24, 6}}, ramp,
           [&](int c, int x, int y) { return ramp(c, x, y) / 2 + 40; });
    expect({{{60, 8}, layout}, {10, 0}, {32, 8}, {16, 12}}, ramp,
           [&](int c, int x, int y) { return ramp(c, x, y) * 2 + 40; });
  }
}

TEST_P(ResampleTest, KeepsWhiteWhiteToTheEdgesAtAnySize) {
  const auto flat = [](int c, int, int) { return 255 - 100 * c; };
  for (const Size from : {Size{1, 1}, Size{23, 17}, Size{200, 3}}) {
    for (const Size to : {Size{1, 1}, Size{7, 41}, Size{96, 2}}) {
      expect({{from}, {}, from, to}, flat, flat);
    }
  }
}

TEST_P(ResampleTest, TurnsWhatIsTooFineIntoItsMean) {
  const auto stripes = [](int, int x, int) { return x % 2 == 0 ? 0 : 200; };
  for (const auto& samples : results({{{90, 4}}, {20, 0}, {50, 4}, {14, 4}}, stripes)) {
    EXPECT_THAT(samples, testing::Each(testing::AllOf(testing::Ge(98), testing::Le(102))));
  }
}

TEST_P(ResampleTest, TheRuleAndTheHostAgreeOnNoise) {
  for (const ChromaLayout layout : kAllLayouts) {
    for (const Size to : {Size{131, 77}, Size{20, 9}}) {
      const auto [rule, host] = results({{{67, 41}, layout}, {3.3F, 0.7F}, {60, 40}, to}, speckle);
      EXPECT_TRUE(
          std::ranges::equal(rule, host, [](int a, int b) { return std::abs(a - b) <= 1; }));
    }
  }
}

}  // namespace
}  // namespace pulvinar::kernels
