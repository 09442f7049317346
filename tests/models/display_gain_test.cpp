#include "models/view/display_gain.h"

#include <gmock/gmock.h>

#include <random>

#include "models/blobs.h"

namespace pulvinar::models {
namespace {

using testing::Each;
using testing::FloatNear;
using testing::Pointwise;

constexpr Size kMapSize{80, 45};
constexpr double kInterval = 0.04;

MapSummary summary_of(const std::vector<test::Blob>& blobs) {
  const Grid map = test::blobs(kMapSize, blobs);
  return summarize_map(map.view(), kMapSize);
}

float hottest(const Grid& heat) {
  return std::ranges::max(heat.cells);
}

TEST(DisplayGain, ThePeakIsHotAndTheBackgroundQuiteCold) {
  for (const Pathway pathway : {Pathway::fused, Pathway::static_only, Pathway::dynamic_only}) {
    const Grid heat = DisplayGain(pathway).update(summary_of({{{20, 20}, 9}}), 0, false);
    EXPECT_NEAR(hottest(heat), 1, 1e-5);
    EXPECT_EQ(heat.view()(60, 20), 0);
  }
}

TEST(DisplayGain, SwingsOfScaleDoNotFlicker) {
  DisplayGain gain(Pathway::fused);
  const auto scaled = [](float scale) {
    return summary_of({{{20, 20}, 30 * scale}, {{60, 20}, 10 * scale}});
  };
  const Grid first = gain.update(scaled(1), 0, false);
  double time = 0;
  for (const float scale : {2.0F, 0.7F, 3.0F, 1.0F, 0.6F, 5.0F}) {
    EXPECT_THAT(gain.update(scaled(scale), time += kInterval, false).cells,
                Pointwise(FloatNear(1e-3F), first.cells));
  }
}

TEST(DisplayGain, TheFaintMotionOfAStillSceneStaysCold) {
  DisplayGain gain(Pathway::dynamic_only);
  const MapSummary faint = summary_of({{{20, 20}, 0.25F}});
  for (int frame = 0; frame < 200; ++frame) {
    ASSERT_EQ(hottest(gain.update(faint, frame * kInterval, false)), 0);
  }
}

TEST(DisplayGain, EvenNoiseStaysColdHoweverStrong) {
  std::mt19937 random(1);
  std::exponential_distribution<float> noise(0.01F);
  DisplayGain gain(Pathway::fused);
  Grid map(kMapSize);
  for (int frame = 0; frame < 200; ++frame) {
    for (float& value : map.cells) value = noise(random);
    ASSERT_EQ(hottest(gain.update(summarize_map(map.view(), kMapSize), frame * kInterval, false)),
              0);
  }
}

TEST(DisplayGain, InAFieldOfLikeThingsOnlyAnOddOneOutIsHot) {
  const auto heat_with_one_of = [](float height) {
    std::vector<test::Blob> field;
    for (int y = 4; y < kMapSize.height; y += 6) {
      for (int x = 4; x < kMapSize.width; x += 6) {
        const Point centre{static_cast<float>(x), static_cast<float>(y)};
        field.push_back({centre, x == 46 && y == 22 ? height : 50, 1});
      }
    }
    return DisplayGain(Pathway::fused).update(summary_of(field), 0, false);
  };
  const Grid heat = heat_with_one_of(80);
  EXPECT_GT(heat.view()(46, 22), 0.9);
  EXPECT_EQ(heat.view()(22, 22), 0);
  EXPECT_EQ(hottest(heat_with_one_of(50)), 0);
}

TEST(DisplayGain, WhatRemainsAfterABurstFadesIn) {
  DisplayGain gain(Pathway::fused);
  gain.update(summary_of({{{20, 20}, 900}, {{60, 20}, 10}}), 0, false);
  const MapSummary calm = summary_of({{{60, 20}, 10}});
  float before = 0;
  for (int frame = 1; frame <= 50; ++frame) {
    const float heat = gain.update(calm, frame * kInterval, false).view()(60, 20);
    EXPECT_TRUE(heat >= before && heat < before + 0.1) << frame;
    before = heat;
  }
  EXPECT_GT(before, 0.95);
}

TEST(DisplayGain, ACutForgetsThePast) {
  DisplayGain gain(Pathway::fused);
  gain.update(summary_of({{{20, 20}, 900}}), 0, false);
  const MapSummary next = summary_of({{{60, 20}, 10}});
  EXPECT_EQ(gain.update(next, kInterval, true).cells,
            DisplayGain(Pathway::fused).update(next, 0, false).cells);
}

TEST(DisplayGain, WaveringHeatIsSteadied) {
  DisplayGain gain(Pathway::static_only);
  std::vector<float> heat;
  for (int frame = 0; frame < 40; ++frame) {
    const MapSummary map = summary_of({{{20, 20}, 2}, {{60, 20}, frame % 2 == 0 ? 0.7F : 1.1F}});
    heat.push_back(gain.update(map, frame * kInterval, false).view()(60, 20));
  }
  EXPECT_NEAR(heat[38], heat[39], 0.04);  // Unsmoothed, they would be 0.2 apart.
}

TEST(DisplayGain, AFastThingIsHotWhereItIsAndLeavesNoLongTrail) {
  DisplayGain gain(Pathway::static_only);
  Grid heat;
  for (int frame = 0; frame <= 12; ++frame) {
    const MapSummary map = summary_of({{{10 + 5 * static_cast<float>(frame), 20}, 2, 2}});
    heat = gain.update(map, frame * kInterval, false);
  }
  EXPECT_GT(heat.view()(70, 20), 0.9);
  EXPECT_LT(heat.view()(55, 20), 0.35);
}

TEST(DisplayGain, FadesAlikeAtAnyFrameRate) {
  const auto after_a_fifth = [](int frames) {
    DisplayGain gain(Pathway::static_only);
    Grid heat = gain.update(summary_of({{{20, 20}, 2}}), 0, false);
    for (int i = 1; i <= frames; ++i) heat = gain.update(summary_of({}), 0.2 * i / frames, false);
    return hottest(heat);
  };
  EXPECT_NEAR(after_a_fifth(5), after_a_fifth(24), 0.08);
  EXPECT_LT(after_a_fifth(24), 0.2);
}

TEST(DisplayGain, AnEmptyMapIsCold) {
  EXPECT_THAT(DisplayGain(Pathway::fused).update(summary_of({}), 0, false).cells, Each(0));
}

TEST(DisplayGain, APictureOfNothingStaysColdWhateverItsMap) {
  Grid map({320, 180});
  for (int y = 0; y < 180; ++y) std::fill_n(&map.view()(80, y), 20, 50.0F);
  MapSummary summary = summarize_map(map.view(), map.size);
  EXPECT_GT(std::ranges::max(DisplayGain(Pathway::fused).update(summary, 0, false).cells), 0.9);
  summary.visibility = 0;
  EXPECT_EQ(std::ranges::max(DisplayGain(Pathway::fused).update(summary, 0, false).cells), 0);
}

}  // namespace
}  // namespace pulvinar::models
