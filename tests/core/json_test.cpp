#include "core/json.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>
#include <vector>

namespace pulvinar {
namespace {

template <class T>
std::string as_json(const T& value, JsonWriter::Style style = JsonWriter::Style::compact) {
  std::string text;
  JsonWriter(text, style).value(value);
  return text;
}

std::string nested_json(JsonWriter::Style style) {
  std::string text;
  JsonWriter json(text, style);
  json.begin_object().member("none", std::vector<int>{}).key("items");
  json.objects(std::vector{1, 2}, [&](int id) { json.member_or_null("id", id == 1, id); });
  json.key("empty").begin_object().end_object().member("raw", RawJson{"[0]"}).end_object();
  return text;
}

TEST(JsonWriter, PlacesCommas) {
  EXPECT_EQ(nested_json(JsonWriter::Style::compact),
            R"({"none":[],"items":[{"id":1},{"id":null}],"empty":{},"raw":[0]})");
}

TEST(JsonWriter, Indents) {
  EXPECT_EQ(nested_json(JsonWriter::Style::indented), R"({
  "none": [],
  "items": [
    {
      "id": 1
    },
    {
      "id": null
    }
  ],
  "empty": {},
  "raw": [0]
})");
}

TEST(JsonWriter, WritesEachTypeAsItself) {
  EXPECT_EQ(as_json(true), "true");
  EXPECT_EQ(as_json("true"), R"("true")");
  EXPECT_EQ(as_json(std::numeric_limits<std::int64_t>::min()), "-9223372036854775808");
  EXPECT_EQ(as_json(std::numeric_limits<std::uint64_t>::max()), "18446744073709551615");
  EXPECT_EQ(as_json(std::vector{1.0, 0.1, 1e-7, HUGE_VAL}), "[1.0,0.1,1e-07,null]");
  EXPECT_EQ(as_json(std::vector<std::optional<std::string>>{"a", {}}), R"(["a",null])");
}

TEST(JsonWriter, EscapesStringsAndKeys) {
  EXPECT_EQ(as_json("a\"\\\né\xff"), "\"a\\\"\\\\\\né\uFFFD\"");
  EXPECT_EQ(as_json("é\xff", JsonWriter::Style::indented), "\"\\u00e9\\ufffd\"");
  std::string text;
  JsonWriter(text).begin_object().member("\"", 1).end_object();
  EXPECT_EQ(text, R"({"\"":1})");
}

TEST(JsonWriter, FixedRoundsAsFmtDoes) {
  std::vector<double> values{0.0, -0.0, -0.001, 0.5, 2.675, 1.005, 9.9999, 0x1p52, -1e300};
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    const double any = std::ldexp(static_cast<double>(random()), i % 70 - 50);
    values.insert(values.end(), {any, static_cast<float>(-any), i / 64.0, i / 1000.0});
  }
  for (const double value : values) {
    for (const int decimals : {0, 1, 2, 3, 4, 6, 9}) {
      ASSERT_EQ(as_json(Fixed{value, decimals}), fmt::format("{:.{}f}", value, decimals));
    }
  }
  EXPECT_EQ(as_json(Fixed{NAN, 2}), "null");
}

TEST(JsonWriter, TrimmedKeepsOneDecimal) {
  EXPECT_EQ(as_json(std::vector<Trimmed>{{100, 4}, {0.25, 4}, {1.23456, 2}, {-1e-9, 6}, {NAN, 2}}),
            "[100.0,0.25,1.23,0.0,0.0]");
}

}  // namespace
}  // namespace pulvinar
