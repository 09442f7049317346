#pragma once

#include <charconv>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/text.h"

// Parses values as users type them. Space around a value, and the case of a word, do not matter.
// Each parse_ function throws UsageError with the value and what was expected.
namespace pulvinar {

/// Both ends are included.
struct NumberRange {
  double least = 0;
  double most = 0;

  /// False for NaN.
  [[nodiscard]] bool contains(double value) const { return value >= least && value <= most; }
};

/// None unless all of `text` is one number within `range`.
template <class T>
std::optional<T> number_within(std::string_view text, NumberRange range) {
  text = trimmed(text);
  T value{};
  const char* end = text.data() + text.size();
  const auto [stop, problem] = std::from_chars(text.data(), end, value);
  if (problem != std::errc{} || stop != end || !range.contains(value)) return std::nullopt;
  return value;
}

bool parse_flag(std::string_view text);
int parse_integer(std::string_view text, NumberRange range);
double parse_number(std::string_view text, NumberRange range);

/// Seconds, MM:SS or HH:MM:SS, each with an optional fraction.
double parse_seconds(std::string_view text, NumberRange range);

/// The index of `text` among `choices`.
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices);

/// Throws UsageError: "'TEXT' is not EXPECTED".
[[noreturn]] void refuse_value(std::string_view text, std::string_view expected);

/// The same, with a hint if `text` has a decimal comma.
[[noreturn]] void refuse_number(std::string_view text, std::string_view expected);

/// Calls `action`, and puts "NAME: " before the message of a UsageError that it throws.
template <class Action>
auto naming_errors(std::string_view name, const Action& action) {
  try {
    return action();
  } catch (const UsageError& error) {
    throw UsageError(std::string(name) + ": " + error.what());
  }
}

}  // namespace pulvinar
