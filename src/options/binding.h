#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "options/option.h"
#include "options/values.h"

/// Ties a kind of value to a member of Settings, which may be a std::optional.
namespace pulvinar::options::binding {

template <class T, class Show>
std::string shown(const T& value, const Show& show) {
  return show(value);
}

template <class T, class Show>
std::string shown(const std::optional<T>& value, const Show& show) {
  return value ? show(*value) : std::string();
}

template <class T, class Parse, class Show>
Value custom(T Settings::*member, Kind kind, std::string_view placeholder, const Parse& parse,
             const Show& show) {
  Value value;
  value.kind = kind;
  value.placeholder = std::string(placeholder);
  value.set = [=](Settings& settings, std::string_view text) { settings.*member = parse(text); };
  value.get = [=](const Settings& settings) { return shown(settings.*member, show); };
  return value;
}

template <class T, class Number>
Value ranged(T Settings::*member, Kind kind, std::string_view placeholder, Range range,
             Number (*parse)(std::string_view, Range)) {
  Value value = custom(
      member, kind, placeholder, [=](std::string_view text) { return parse(text, range); },
      [](Number number) { return fmt::format("{}", number); });
  value.range = range;
  return value;
}

template <class T>
Value integer(T Settings::*member, Range range) {
  return ranged(member, Kind::integer, "N", range, parse_integer);
}

template <class T>
Value number(T Settings::*member, Range range) {
  return ranged(member, Kind::number, "X", range, parse_number);
}

template <class T>
Value seconds(T Settings::*member, Range range) {
  return ranged(member, Kind::number, "TIME", range, parse_seconds);
}

/// `choices` are in the order of the enumerators.
template <class Enum>
Value choice(Enum Settings::*member, const std::vector<std::string_view>& choices) {
  std::string placeholder;
  for (const std::string_view name : choices) {
    placeholder.append(placeholder.empty() ? "" : "|").append(name);
  }
  Value value = custom(
      member, Kind::choice, placeholder,
      [=](std::string_view text) { return static_cast<Enum>(parse_choice(text, choices)); },
      [=](Enum chosen) { return std::string(choices.at(static_cast<std::size_t>(chosen))); });
  value.choices = choices;
  return value;
}

Value flag(bool Settings::*member);
Value text(std::string Settings::*member, std::string_view placeholder, Kind kind = Kind::text);
Value model(std::string Settings::*member);
Value size(models::SizeRequest Settings::*member);
Value aspect(Ratio Settings::*member);
Value address(std::optional<Address> Settings::*member);
Value stages(std::vector<operators::StageSpec> Settings::*member);
Value device(std::optional<devices::DeviceId> Settings::*member);
Value device_list(std::vector<devices::DeviceId> Settings::*member);

}  // namespace pulvinar::options::binding
