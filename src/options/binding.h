#pragma once

#include <fmt/core.h>

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "options/option.h"

// Makes an Option of a Parameter and a member of Settings, which may be a std::optional.
namespace pulvinar::options {

template <class T, class Format>
std::string format_if_set(const T& value, const Format& format) {
  return format(value);
}

template <class T, class Format>
std::string format_if_set(const std::optional<T>& value, const Format& format) {
  return value ? format(*value) : std::string();
}

/// For a member with a syntax of its own: `parse` reads what `format` writes.
template <class T, class Parse, class Format>
Option bind_option(std::string_view group, T Settings::*member, const Parameter& parameter,
                   Parse parse, Format format) {
  return {parameter, group,
          [=](Settings& settings, std::string_view text) { settings.*member = parse(text); },
          [=](const Settings& settings) { return format_if_set(settings.*member, format); }};
}

/// For a flag, a number, a choice or plain text. Choices are in the order of the enumerators.
template <class T>
Option bind_option(std::string_view group, T Settings::*member, const Parameter& parameter) {
  const auto parse = [=](std::string_view text) -> T {
    if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(parse_choice(text, parameter.choices()));
    } else if constexpr (std::same_as<T, std::string>) {
      if (text.empty()) throw UsageError("the value is empty; give one, or leave the option out");
      return std::string(text);
    } else if constexpr (std::same_as<T, bool>) {
      return parse_flag(text);
    } else if constexpr (std::same_as<T, int> || std::same_as<T, std::optional<int>>) {
      return parse_integer(text, parameter.range);
    } else {
      return parameter.to_number(text);
    }
  };
  const auto format = [=](const auto& value) {
    if constexpr (std::is_enum_v<T>) {
      return std::string(parameter.choices().at(static_cast<std::size_t>(value)));
    } else {
      return fmt::format("{}", value);
    }
  };
  return bind_option(group, member, parameter, parse, format);
}

}  // namespace pulvinar::options
