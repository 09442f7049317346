#include "core/parse.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pulvinar {
namespace {

std::optional<double> clock_seconds(std::string_view text, int colons_allowed = 2) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return number_within<double>(text, {-HUGE_VAL, HUGE_VAL});
  if (colons_allowed == 0 || text.find_first_of("-.") < colon) return std::nullopt;
  const auto sixties = clock_seconds(text.substr(0, colon), colons_allowed - 1);
  const auto rest = number_within<double>(text.substr(colon + 1), {0, 60});
  if (!sixties || !rest || std::signbit(*rest) || *rest == 60) return std::nullopt;
  return *sixties * 60 + *rest;
}

}  // namespace

void refuse_value(std::string_view text, std::string_view expected) {
  throw UsageError(fmt::format("'{}' is not {}", printable(text), expected));
}

void refuse_number(std::string_view text, std::string_view expected) {
  if (text.find(',') == std::string_view::npos) refuse_value(text, expected);
  refuse_value(text, fmt::format("{}; write a fraction with a point, as in 0.5", expected));
}

bool parse_flag(std::string_view text) {
  const std::string word = lower_case(trimmed(text));
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  refuse_value(text, "true or false");
}

int parse_integer(std::string_view text, NumberRange range) {
  if (const auto value = number_within<int>(text, range)) return *value;
  refuse_value(text, fmt::format("a whole number from {} to {}", range.least, range.most));
}

double parse_number(std::string_view text, NumberRange range) {
  if (const auto value = number_within<double>(text, range)) return *value;
  refuse_number(text, fmt::format("a number from {} to {}", range.least, range.most));
}

double parse_seconds(std::string_view text, NumberRange range) {
  if (const auto value = clock_seconds(text); value && range.contains(*value)) return *value;
  refuse_number(text, fmt::format("a time from {} to {} seconds, such as {}", range.least,
                                  range.most, range.most < 90 ? "2.5" : "2.5 or 1:30"));
}

std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, lower_case(trimmed(text)));
  if (found != choices.end()) return found - choices.begin();
  refuse_value(text, "a choice; use " + alternatives(choices));
}

}  // namespace pulvinar
