#include "models/choices.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "core/error.h"
#include "core/text.h"

namespace pulvinar::models {
namespace {

template <class T>
T choice_within(std::string_view name, std::string_view text, T least, T most,
                std::string_view kind) {
  T value{};
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool within = value >= least && value <= most;
  if (problem != std::errc() || end != text.data() + text.size() || !within) {
    throw UsageError(fmt::format("--{}: '{}' is not a {} from {} to {}", name, printable(text),
                                 kind, least, most));
  }
  return value;
}

}  // namespace

const std::string& Choices::text(std::string_view name) const {
  const auto found = values.find(name);
  if (found == values.end()) throw UsageError(fmt::format("--{} needs a value", name));
  return found->second;
}

bool Choices::is_on(std::string_view name) const {
  const auto found = values.find(name);
  if (found == values.end() || found->second.empty() || found->second == "false") return false;
  if (found->second == "true") return true;
  throw UsageError(
      fmt::format("--{}: '{}' is neither true nor false", name, printable(found->second)));
}

int Choices::integer(std::string_view name, int least, int most) const {
  return choice_within(name, text(name), least, most, "whole number");
}

double Choices::number(std::string_view name, double least, double most) const {
  return choice_within(name, text(name), least, most, "number");
}

std::size_t Choices::one_of(std::string_view name,
                            std::initializer_list<std::string_view> words) const {
  const auto* found = std::ranges::find(words, lower_case(text(name)));
  if (found != words.end()) return found - words.begin();
  throw UsageError(
      fmt::format("--{}: '{}' is not {}", name, printable(text(name)),
                  joined(std::vector<std::string>(words.begin(), words.end()), " or ")));
}

Choices choices_for(std::string_view owner, std::span<const Parameter> parameters,
                    const Given& given) {
  Choices choices;
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) {
    choices.values.emplace(names.emplace_back(parameter.name), parameter.fallback);
  }
  for (const auto& [name, value] : given) {
    const auto found = choices.values.find(name);
    if (found == choices.values.end()) {
      throw UsageError(fmt::format("--{} is not an option of {}; it has {}", printable(name), owner,
                                   names.empty() ? "none" : joined(names, ", ")));
    }
    found->second = value;
  }
  return choices;
}

}  // namespace pulvinar::models
