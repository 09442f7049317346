#include "core/json.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

namespace pulvinar {
namespace {

using Digits = std::array<char, std::numeric_limits<double>::max_exponent10 + 16>;

/// Most of a record is these. Rounding in integers is several times faster than std::to_chars.
std::string_view fixed_digits(Digits& digits, double value, int decimals) {
  constexpr std::array kScales{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
  const double scale = kScales.at(decimals);
  const double scaled = std::abs(value) * scale;
  auto units = static_cast<std::int64_t>(std::min(scaled, 0x1p52));
  const double rest = scaled - static_cast<double>(units);

  // The product is rounded, so it cannot decide a tie, nor give the digits of a huge number.
  if (rest == 0.5 || scaled >= 0x1p52) {
    return {
        digits.begin(),
        std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals).ptr};
  }
  units += rest > 0.5 ? 1 : 0;
  char* first = digits.end();
  for (int place = 0; place <= decimals || units > 0; ++place, units /= 10) {
    if (place == decimals && place > 0) *--first = '.';
    *--first = static_cast<char>('0' + units % 10);
  }
  if (std::signbit(value)) *--first = '-';
  return {first, digits.end()};
}

bool needs_no_escape(std::string_view string) {
  return std::ranges::all_of(
      string, [](char byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; });
}

}  // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  text_ += ':';
  if (indented_) text_ += ' ';
  after_key_ = true;
  return *this;
}

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return value(nullptr);
  // The digits of nlohmann's dump(), which would allocate. std::to_chars sometimes picks others.
  Digits digits;
  return value(
      RawJson{{digits.begin(), nlohmann::detail::to_chars(digits.begin(), digits.end(), number)}});
}

JsonWriter& JsonWriter::value(Fixed number) {
  if (!std::isfinite(number.value)) return value(nullptr);
  Digits digits;
  return value(RawJson{fixed_digits(digits, number.value, number.decimals)});
}

JsonWriter& JsonWriter::value(Trimmed number) {
  Digits digits;
  std::string_view text = fixed_digits(digits, std::isfinite(number.value) ? number.value : 0,
                                       std::max(number.decimals, 1));
  while (text.ends_with('0') && !text.ends_with(".0")) text.remove_suffix(1);
  return value(RawJson{text == "-0.0" ? "0.0" : text});
}

JsonWriter& JsonWriter::value(std::string_view string) {
  separate();
  if (needs_no_escape(string)) {
    text_ += '"';
    text_ += string;
    text_ += '"';
  } else {
    text_ += nlohmann::json(string).dump(-1, ' ', /*ensure_ascii=*/indented_,
                                         nlohmann::json::error_handler_t::replace);
  }
  return *this;
}

JsonWriter& JsonWriter::value(RawJson json) {
  separate();
  text_ += json.text;
  return *this;
}

JsonWriter& JsonWriter::integer(std::int64_t number) {
  Digits digits;
  return value(RawJson{{digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr}});
}

JsonWriter& JsonWriter::integer(std::uint64_t number) {
  Digits digits;
  return value(RawJson{{digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr}});
}

JsonWriter& JsonWriter::open(char bracket) {
  separate();
  text_ += bracket;
  ++depth_;
  is_empty_ = true;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  --depth_;
  if (!std::exchange(is_empty_, false) && indented_) break_line();
  text_ += bracket;
  return *this;
}

void JsonWriter::separate() {
  if (std::exchange(after_key_, false) || depth_ == 0) return;
  if (!std::exchange(is_empty_, false)) text_ += ',';
  if (indented_) break_line();
}

void JsonWriter::break_line() {
  text_ += '\n';
  text_.append(2 * depth_, ' ');
}

}  // namespace pulvinar
