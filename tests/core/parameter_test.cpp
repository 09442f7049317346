#include "core/parameter.h"

#include <gmock/gmock.h>

#include <array>
#include <stdexcept>

namespace pulvinar {
namespace {

constexpr std::array kOneOfEachKind{
    Parameter::flag("sharp", ""),
    Parameter::integer("count", {1, 500}, "20", "").with_words("auto"),
    Parameter::number("ratio", {0.1, 1}, "0.8", ""),
    Parameter::time("every", {0, 600}, "60", ""),
    Parameter::choice("method", "hough|radon", "hough", ""),
    Parameter::text("program", "FILE", "", "")};

TEST(ParameterValues, AreTheDefaultsUnlessGiven) {
  const ParameterValues values("lines", kOneOfEachKind);
  EXPECT_FALSE(values.flag("sharp"));
  EXPECT_EQ(values.integer("count"), 20);
  EXPECT_EQ(values.number("ratio"), 0.8);
  EXPECT_EQ(values.choice("method"), 0);
  EXPECT_EQ(values.text("program"), "");
  EXPECT_FALSE(values.is_given("count"));
  EXPECT_THROW((void)values.flag("blunt"), std::out_of_range);
}

TEST(ParameterValues, ParseWhatIsGiven) {
  const ParameterValues values(
      "lines", kOneOfEachKind,
      {{"sharp", "true"}, {"count", "auto"}, {"every", "1:30"}, {"method", " Radon"}});
  EXPECT_TRUE(values.flag("sharp"));
  EXPECT_EQ(values.text("count"), "auto");
  EXPECT_EQ(values.number("every"), 90);
  EXPECT_EQ(values.choice("method"), 1);
  EXPECT_TRUE(values.is_given("count"));
}

TEST(ParameterValues, RefuseAtOnceAndNameTheParameter) {
  for (const auto& mistake : std::vector<std::array<std::string, 3>>{
           {"sharp", "very", "--sharp: 'very' is not true or false"},
           {"count", "501", "--count: '501' is not a whole number from 1 to 500"},
           {"count", "", "--count: '' is not a whole number"},
           {"ratio", "nan", "--ratio: 'nan' is not a number from 0.1 to 1"},
           {"ratio", "0,5", "write a fraction with a point"},
           {"every", "1:60", "--every: '1:60' is not a time from 0 to 600 seconds"},
           {"method", "\x1b", "--method: '\\x1b' is not a choice; use hough or radon"},
           {"blunt", "true", "--blunt is not an option of lines; it has sharp, count, ratio"}}) {
    const ParameterText given{{mistake[0], mistake[1]}};
    EXPECT_THAT([&] { return ParameterValues("lines", kOneOfEachKind, given); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(mistake[2])));
  }
}

}  // namespace
}  // namespace pulvinar
