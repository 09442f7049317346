#include "operators/filter.h"

#include "operators/filter_text.h"
#include "operators/operator_test.h"
#include "reference/expression.h"

namespace pulvinar::operators {
namespace {

using testing::HasSubstr;

/// Luma, Cb and Cr, through the filters in float64. The picture is BT.709 of limited range.
std::vector<int> plainly_filtered(const Picture& source, std::string_view chain, const Grid& heat) {
  const PictureFormat& format = source.format;
  const Size size = format.size;
  const int side = format.layout == ChromaLayout::planar_444 ? 1 : 2;
  const auto plane = [&](double of_cb, double of_cr) {
    return Grid::make(size, [&](int x, int y) {
      const int at = x / side * format.chroma_step();
      return (source.luma(x, y) - 16) / 219.0 +
             (of_cb * (source.cb(at, y / side) - 128) + of_cr * (source.cr(at, y / side) - 128)) /
                 224;
    });
  };
  std::array planes{plane(0, 1.5748),
                    plane(-0.187324, -0.468124),
                    plane(1.8556, 0),
                    Grid::make(size,
                               [&](int x, int y) {
                                 return bilinear(heat,
                                                 (x + 0.5) * heat.size.width / size.width - 0.5,
                                                 (y + 0.5) * heat.size.height / size.height - 0.5);
                               }),
                    Grid::make(size, [&](int x, int) { return (x + 0.5) / size.width; }),
                    Grid::make(size, [&](int, int y) { return (y + 0.5) / size.height; })};
  for (const FilterStep& step : parse_filters(chain)) {
    const auto before = planes;
    for (int channel = 0; channel < 3; ++channel)
      planes[channel] = reference::evaluate(step[channel], before);
  }

  const auto color = [&](int channel, int x, int y) {
    return std::clamp(planes[channel].repeated(x, y), 0.0, 1.0);
  };
  const auto luma = [&](int x, int y) {
    return 0.2126 * color(0, x, y) + 0.7152 * color(1, x, y) + 0.0722 * color(2, x, y);
  };
  std::vector<int> samples;
  for (int i = 0; i < size.area(); ++i)
    samples.push_back(std::lround(16 + 219 * luma(i % size.width, i / size.width)));
  for (const int channel : {2, 0}) {
    const Size chroma = format.chroma_size();
    for (int i = 0; i < chroma.area(); ++i) {
      double sum = 0;
      for (int k = 0; k < side * side; ++k) {
        const int x = i % chroma.width * side + k % side;
        const int y = i / chroma.width * side + k / side;
        sum += (color(channel, x, y) - luma(x, y)) / (channel == 2 ? 1.8556 : 1.5748);
      }
      samples.push_back(std::lround(128 + 224 * sum / (side * side)));
    }
  }
  return samples;
}

std::string fault_of(std::string_view chain) {
  try {
    return "none in " + std::to_string(parse_filters(chain).size());
  } catch (const UsageError& error) {
    return error.what();
  }
}

using FilterTest = OperatorTest;
ON_EVERY_BACKEND(FilterTest);

TEST_P(FilterTest, EqualsItsTwinInEveryLayout) {
  const Grid heat = Grid::make({5, 3}, [](int x, int y) { return x * y / 8.0; });
  models::Grid cells(heat.size);
  std::ranges::copy(heat.values, cells.cells.begin());
  const char* const chain =
      "convolve(v, [0 1 0; -1 4 2; 0 0 1]) / 7 | b * x, gauss1(grey) + y / 4, r | dim";
  const FilterChain filters(chain);
  using enum ChromaLayout;
  for (const ChromaLayout layout : {planar_420, interleaved_420, planar_444}) {
    for (const Size size : {Size{1, 1}, {67, 6}, {138, 5}, {391, 3}, {4, 149}}) {
      const test::TestPicture& source = picture_of({size, layout}, test::noise_pattern(1));
      test::TestPicture& target = picture_of({size, layout}, test::flat_pattern(0));
      filters.apply(context(), source.on_device(), &cells, target.on_device());
      context().queue().finish();
      EXPECT_TRUE(std::ranges::equal(target.download(),
                                     plainly_filtered(source.on_host(), chain, heat),
                                     [](int a, int b) { return std::abs(a - b) <= 1; }))
          << static_cast<int>(layout) << " " << size.width;
    }
  }
}

TEST_P(FilterTest, WhatIsSalientIsLeftAsItWas) {
  const PictureFormat format{{40, 8}};
  const auto mild = [](int channel, int x, int y) { return 100 + (7 * x + 3 * y + channel) % 40; };
  test::TestPicture& source = picture_of(format, mild);
  for (const char* chain : {"dim", "simplify"}) {
    for (const float warmth : {1.0F, 0.0F}) {
      models::Grid heat({1, 1});
      heat.cells = {warmth};
      test::TestPicture& target = picture_of(format, test::flat_pattern(0));
      FilterChain(chain).apply(context(), source.on_device(), &heat, target.on_device());
      context().queue().finish();
      EXPECT_EQ(target.download() == source.download(), warmth > 0) << chain;
    }
  }
}

TEST(FilterText, GivesThePositionAndTheCauseOfAMistake) {
  EXPECT_EQ(fault_of("blur |\n sharpen | invert | outline | min(r, g), g, b"), "none in 5");
  EXPECT_EQ(fault_of("blur | v * (2 +"),
            "--chain: at character 16: expected a name, a number or '(', but found the end");
  EXPECT_THAT(fault_of("r, gaus1(g), b"),
              HasSubstr("at character 4: 'gaus1' is no function; try gauss1"));
  EXPECT_THAT(fault_of("invert | r, g"), HasSubstr("at character 9: give one expression"));
  EXPECT_THAT(fault_of("blurr"), HasSubstr("The filters with a name are blur sharpen"));
  EXPECT_THAT(fault_of("blur ||"), HasSubstr("at character 7: expected a name"));
  EXPECT_THAT(fault_of(std::string(100, '|')), HasSubstr("room for 64"));
  EXPECT_TRUE(FilterChain("blur | dim").reads_heat());
  EXPECT_FALSE(FilterChain("blur").reads_heat());
}

}  // namespace
}  // namespace pulvinar::operators
