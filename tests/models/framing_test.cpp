#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <random>

#include "devices/cpu/cpu_device.h"
#include "models/reframe/black_bars.h"
#include "models/reframe/content.h"
#include "models/reframe/path.h"
#include "models/regions/grid.h"
#include "support/test_picture.h"

namespace pulvinar::models {
namespace {

CropGeometry geometry_of(Size picture, Ratio aspect = {9, 16}, Ratio pixel_aspect = {}) {
  return {picture, {0, 0, picture.width, picture.height}, pixel_aspect, aspect};
}

TEST(CropGeometry, HasTheLargestEvenCropOfTheShape) {
  EXPECT_EQ(geometry_of({1920, 1080}).crop, (Size{608, 1080}));
  EXPECT_EQ(geometry_of({1920, 1080}, {1, 1}).crop, (Size{1080, 1080}));
  EXPECT_EQ(geometry_of({1920, 1080}, {16, 9}).crop, (Size{1920, 1080}));
  EXPECT_EQ(geometry_of({1920, 1080}, {239, 100}).crop, (Size{1920, 804}));
  EXPECT_EQ(geometry_of({1440, 1080}, {1, 1}, {4, 3}).crop, (Size{810, 1080}));
  EXPECT_EQ(geometry_of({101, 57}, {1, 1}).crop, (Size{56, 56}));
  EXPECT_EQ(geometry_of({3, 1}, {1, 100}).crop, (Size{2, 1}));
}

TEST(CropGeometry, KeepsACropBetweenTheBars) {
  const CropGeometry geometry({200, 100}, {20, 10, 161, 80}, {}, {1, 1});
  EXPECT_EQ(geometry.crop_around({0, 0}, geometry.crop), (Crop{{20, 10}, {80, 80}}));
  EXPECT_EQ(geometry.crop_around({1, 1}, geometry.crop), (Crop{{100, 10}, {80, 80}}));
}

TEST(PathKeys, AreJoinedByStraightLinesWithRoundCorners) {
  const PathShot shot{.keys{{1, {0.25F, 0.5F}}, {3, {0.75F, 0.5F}}, {3.1, {0.7F, 0.5F}}}};
  const auto left_at = [&](double time) {
    return framing_at(shot, time, geometry_of({400, 100}, {1, 1})).crop.corner.x;
  };
  EXPECT_EQ(left_at(-5), 50);
  EXPECT_EQ(left_at(0.66), 50);
  EXPECT_NEAR(left_at(1), 50 + 100.0 / 18, 1e-3);
  EXPECT_NEAR(left_at(2), 150, 1e-3);
  EXPECT_EQ(left_at(3.44), 230);
  for (int step = 0; step < 400; ++step) {
    const double time = step / 100.0;
    ASSERT_LE(left_at(time), 250);
    ASSERT_LT(std::abs(left_at(time - 0.01) - 2 * left_at(time) + left_at(time + 0.01)), 0.1);
  }
}

Rect content_of(const std::vector<std::function<int(int, int)>>& pictures) {
  const auto device = devices::make_cpu_device();
  const auto queue = device->make_queue();
  BarFinder bars;
  for (const auto& luma : pictures) {
    const auto pattern = [&](int channel, int x, int y) { return channel == 0 ? luma(x, y) : 128; };
    bars.add(test::TestPicture(*queue, {{160, 90}}, pattern).on_device());
  }
  return bars.content();
}

auto lit(Rect area) {
  return [=](int x, int y) {
    const bool inside =
        x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
    return inside ? 120 : 16 + (x + y) % 4;
  };
}

TEST(BarFinder, FindsWhatAnyPictureLights) {
  EXPECT_EQ(content_of({lit({0, 11, 160, 68})}), (Rect{0, 12, 160, 66}));
  EXPECT_EQ(content_of({lit({55, 0, 50, 90}), lit({})}), (Rect{56, 0, 48, 90}));
  EXPECT_EQ(content_of({lit({0, 11, 80, 68}), lit({60, 30, 100, 60})}), (Rect{0, 12, 160, 78}));
}

TEST(BarFinder, OverlooksSubtitlesAndTakesNoDarkSceneForBars) {
  const auto subtitled = [](int x, int y) {
    return y > 82 && y < 88 && x > 40 && x < 120 && x % 3 == 0 ? 235 : lit({0, 11, 160, 68})(x, y);
  };
  EXPECT_EQ(content_of({subtitled}), (Rect{0, 12, 160, 66}));
  const auto figure = [](int x, int y) {
    return std::max(lit({75, 10, 10, 80})(x, y), lit({0, 40, 160, 50})(x, y));
  };
  EXPECT_EQ(content_of({figure}), (Rect{0, 0, 160, 90}));
  EXPECT_EQ(content_of({lit({})}), (Rect{0, 0, 160, 90}));
  EXPECT_EQ(content_of({lit({70, 40, 20, 12})}), (Rect{0, 0, 160, 90}));
}

/// Upright strokes of `ink` in a line of `length`, over `paper` with some noise.
Content classify(int length, float ink, float paper, float noise) {
  std::mt19937 random(1);
  Grid luma({320, 180});
  for (int y = 0; y < 180; ++y) {
    for (int x = 0; x < 320; ++x) {
      const bool is_ink = std::abs(y - 90) < 6 && 2 * std::abs(x - 160) < length && x % 6 < 2;
      luma.view()(x, y) = is_ink ? ink : paper + noise * static_cast<float>(random() % 100) / 100;
    }
  }
  return classify_content(luma.view(), geometry_of({1280, 720}));
}

TEST(ClassifyContent, TellsWideTextFromWhatACropCanHold) {
  EXPECT_EQ(classify(200, 20, 250, 0), Content::wide_graphics);
  EXPECT_EQ(classify(200, 240, 100, 20), Content::wide_graphics);
  EXPECT_EQ(classify(60, 20, 250, 0), Content::neutral);
  EXPECT_EQ(classify(0, 0, 0, 1), Content::neutral);
  EXPECT_EQ(classify(60, 240, 100, 20), Content::footage);
}

}  // namespace
}  // namespace pulvinar::models
