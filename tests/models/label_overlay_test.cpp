#include "models/view/label_overlay.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "models/view/marks.h"
#include "models/view/renderer.h"
#include "support/backend_test.h"
#include "support/test_picture.h"

namespace pulvinar::models {
namespace {

using kernels::Mark;

constexpr PictureFormat kTagged{{320, 180}};

std::vector<Mark> tags_of(const std::vector<Region>& regions, PictureFormat format = kTagged) {
  std::vector<Mark> marks;
  LabelOverlay(format, 1, 0.7).add(marks, regions);
  return marks;
}

std::vector<Rect> plates_of(const std::vector<Region>& regions, PictureFormat format = kTagged) {
  std::vector<Rect> plates;
  for (const Mark& mark : tags_of(regions, format)) {
    if (mark.ink.luma == 16) plates.push_back(mark.area);
  }
  return plates;
}

bool encloses(Rect outer, Rect inner) {
  return inner.x >= outer.x && inner.x + inner.width <= outer.x + outer.width &&
         inner.y >= outer.y && inner.y + inner.height <= outer.y + outer.height;
}

TEST(LabelOverlay, AnyNameIsLetteredOnItsPlateInsideThePicture) {
  for (const std::string& name : std::vector<std::string>{
           "mug", "Ёжик", "قطة", "猫", "बिल्ली", "🐈", "<b>%s&amp;</b>", "a\nb\x1b[2J", "\xff\xc3",
           std::string("a\0b", 3), std::string(5000, 'W'), std::string(399, 'i') + "é"}) {
    const std::vector<Mark> marks = tags_of({{1, {300, 0, 20, 20}, 1, name}});
    ASSERT_GT(marks.size(), 1) << name;
    EXPECT_TRUE(encloses({0, 0, 320, 180}, marks[0].area)) << name;
    for (const Mark& mark : marks) ASSERT_TRUE(encloses(marks[0].area, mark.area)) << name;
  }
  EXPECT_THAT(plates_of({{1, {0, 0, 1, 1}, 1, "mug"}}, {{1, 1}}), testing::SizeIs(1));
}

TEST(LabelOverlay, GoAboveTheirBoxesGrowWithThePictureAndAvoidEachOther) {
  const Region mug{2, {50, 60, 40, 40}, 1, "mug"};
  const Rect alone = plates_of({mug, {3, {9, 9, 9, 9}, 1}}).at(0);
  EXPECT_EQ(alone.x, 50);
  EXPECT_NEAR(alone.y + alone.height, 58, 2);
  EXPECT_GT(plates_of({mug}, {{1920, 1080}}).at(0).height, 2 * alone.height);

  const std::vector<Rect> both = plates_of({{5, {55, 62, 40, 40}, 1, "cup"}, mug});
  ASSERT_EQ(both.size(), 2);
  EXPECT_EQ(both[0], alone) << "the older region keeps its place";
  EXPECT_GE(both[1].y, alone.y + alone.height);
}

TEST(TextBitmap, MarksCoverEachPixelOnceInItsShade) {
  TextBitmap bitmap{{9, 6}, {}};
  for (int i = 0; i < 54; ++i) bitmap.coverage.push_back(i % 9 < 3 ? 255 : i * i * 7 % 256);
  std::vector<Mark> marks;
  add_text_bitmap(marks, bitmap, 4, 2, {235, 128, 128, 255});
  for (int i = 0; i < 54; ++i) {
    int alpha = 0;
    for (const Mark& mark : marks) {
      if (encloses(mark.area, {4 + i % 9, 2 + i / 9, 1, 1})) alpha += mark.ink.alpha;
    }
    EXPECT_NEAR(alpha, bitmap.coverage[i], 22) << i;
  }
}

TEST(TextBitmap, TheBuiltInFontHasOneGlyphForEachCharacter) {
  const auto dots = [](std::string_view text) {
    return rasterise_builtin_font(text, 2, 999).coverage;
  };
  EXPECT_EQ(dots("obj_42"), dots("OBJ_42"));
  EXPECT_NE(dots("b"), dots("8"));
  EXPECT_EQ(dots("猫é"), dots("~~"));
  EXPECT_EQ(rasterise_builtin_font("abcdef", 2, 40).size, (Size{34, 14}));
  EXPECT_EQ(rasterise_builtin_font("abcdef", 2, 1).size.area(), 0);
}

class LabelDrawingTest : public test::BackendTest {
 protected:
  std::vector<int> draw(ViewSettings settings, const std::string& label) {
    const test::TestPicture source(queue(), kTagged, test::flat_pattern(128));
    test::TestPicture target(queue(), kTagged, test::flat_pattern(0));
    const std::vector<Grid> heat(settings.view == View::panel ? 3 : 1, Grid({4, 4}));
    const std::vector<Region> regions{{1, {100, 100, 60, 60}, 1, label}};
    Renderer(queue(), kTagged, settings)
        .draw({source.on_device(), heat, regions, target.on_device()});
    return target.download();
  }
};
ON_EVERY_BACKEND(LabelDrawingTest);

TEST_P(LabelDrawingTest, IsWhiteOnDarkUnlessTheOpacityIsZero) {
  for (const View view : {View::overlay, View::panel}) {
    const std::vector<int> plain = draw({view}, "");
    const std::vector<int> named = draw({view}, "Hummingbird");
    int white = 0;
    int dark = 0;
    for (std::size_t i = 0; i < plain.size(); ++i) {
      if (named[i] == plain[i]) continue;
      ASSERT_LT(i, (view == View::panel ? 50 : 100) * 320) << "it is above the box";
      ++(named[i] > 200 ? white : dark);
    }
    EXPECT_GT(white, 80);
    EXPECT_GT(dark, white);
    EXPECT_EQ(draw({view, 0}, "Hummingbird"), draw({view, 0}, ""));
  }
}

}  // namespace
}  // namespace pulvinar::models
