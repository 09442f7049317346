#include "stream/sinks/record.h"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <string_view>

#include "core/text.h"

namespace pulvinar::stream {
namespace {

constexpr int kTimeDecimals = 6;
constexpr int kPixelDecimals = 2;
constexpr int kScoreDecimals = 4;
constexpr int kCropDecimals = 4;  // Enough to take the path's derivatives from.

void append_integer(std::string& text, std::string_view before, std::int64_t value) {
  text.append(before).append(std::to_string(value));
}

/// Always with a point, so that a reader sees one type in every record.
void append_decimal(std::string& text, std::string_view before, double value, int decimals) {
  std::array<char, std::numeric_limits<double>::max_exponent10 + 16> digits;
  const auto written = std::to_chars(digits.begin(), digits.end(), std::isfinite(value) ? value : 0,
                                     std::chars_format::fixed, decimals);
  std::string_view number(digits.begin(), written.ptr);
  while (number.ends_with('0') && !number.ends_with(".0")) number.remove_suffix(1);
  text.append(before).append(number == "-0.0" ? "0.0" : number);
}

void append_string(std::string& text, std::string_view before, std::string_view value) {
  text.append(before) += '"';
  for (const char byte : printable(value)) {
    if (byte == '"' || byte == '\\') text += '\\';
    text += byte;
  }
  text += '"';
}

void append_region(std::string& text, const models::Region& region) {
  append_integer(text, R"({"id":)", region.id);
  append_integer(text, R"(,"x":)", region.box.x);
  append_integer(text, R"(,"y":)", region.box.y);
  append_integer(text, R"(,"width":)", region.box.width);
  append_integer(text, R"(,"height":)", region.box.height);
  append_decimal(text, R"(,"score":)", region.score, kScoreDecimals);
  if (!region.label.empty()) {
    append_string(text, R"(,"label":)", region.label);
    append_decimal(text, R"(,"confidence":)", region.confidence, kScoreDecimals);
  }
  text += '}';
}

void append_crop(std::string& text, const models::Crop& crop) {
  append_decimal(text, R"(,"crop":{"x":)", crop.corner.x, kCropDecimals);
  append_decimal(text, R"(,"y":)", crop.corner.y, kCropDecimals);
  append_integer(text, R"(,"width":)", crop.size.width);
  append_integer(text, R"(,"height":)", crop.size.height);
  text += '}';
}

void append_saliency(std::string& text, const Record& record) {
  text += record.cut ? R"(,"cut":true)" : R"(,"cut":false)";
  append_decimal(text, R"(,"peak":{"x":)", record.peak.x, kPixelDecimals);
  append_decimal(text, R"(,"y":)", record.peak.y, kPixelDecimals);
  text += R"(},"regions":[)";
  for (const models::Region& region : record.regions) {
    if (&region != record.regions.data()) text += ',';
    append_region(text, region);
  }
  text += ']';
}

}  // namespace

void append_json_line(std::string& text, const Record& record) {
  append_integer(text, R"({"schema":)", Record::kSchema);
  append_integer(text, R"(,"stream":)", record.stream);
  append_integer(text, R"(,"frame":)", record.frame);
  append_decimal(text, R"(,"time":)", record.time, kTimeDecimals);
  append_integer(text, R"(,"width":)", record.size.width);
  append_integer(text, R"(,"height":)", record.size.height);
  if (record.saliency) append_saliency(text, record);
  if (record.crop) append_crop(text, *record.crop);
  if (record.stages) text.append(R"(,"stages":{)").append(*record.stages) += '}';
  text += "}\n";
}

}  // namespace pulvinar::stream
