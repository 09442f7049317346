#include "core/parameter.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace pulvinar {

std::vector<std::string_view> Parameter::choices() const {
  return split(words, '|');
}

double Parameter::to_number(std::string_view value) const {
  return kind == Kind::time ? parse_seconds(value, range) : parse_number(value, range);
}

void Parameter::check(std::string_view value) const {
  const std::vector<std::string_view> accepted = choices();
  if (std::ranges::find(accepted, value) != accepted.end()) return;
  if (kind == Kind::flag && !value.empty()) parse_flag(value);
  if (kind == Kind::integer) parse_integer(value, range);
  if (kind == Kind::number || kind == Kind::time) (void)to_number(value);
  if (kind == Kind::choice) parse_choice(value, accepted);
}

ParameterValues::ParameterValues(std::string_view owner, std::span<const Parameter> declared,
                                 ParameterText given)
    : declared_(declared.begin(), declared.end()), given_(std::move(given)) {
  for (const auto& entry : given_) {
    const auto parameter = std::ranges::find(declared, entry.first, &Parameter::name);
    if (parameter == declared.end()) {
      std::vector<std::string> names;
      for (const Parameter& known : declared) names.emplace_back(known.name);
      throw UsageError(fmt::format("--{} is not an option of {}; it has {}", printable(entry.first),
                                   owner, names.empty() ? "none" : joined(names, ", ")));
    }
    naming_errors("--" + entry.first, [&] { parameter->check(entry.second); });
  }
}

bool ParameterValues::flag(std::string_view name) const {
  const std::string value = text(name);
  return !value.empty() && parse_flag(value);
}

int ParameterValues::integer(std::string_view name) const {
  return parse_integer(text(name), declaration(name).range);
}

double ParameterValues::number(std::string_view name) const {
  return declaration(name).to_number(text(name));
}

std::size_t ParameterValues::choice(std::string_view name) const {
  return parse_choice(text(name), declaration(name).choices());
}

std::string ParameterValues::text(std::string_view name) const {
  const auto found = given_.find(name);
  return found != given_.end() ? found->second : std::string(declaration(name).default_text);
}

const Parameter& ParameterValues::declaration(std::string_view name) const {
  const auto found = std::ranges::find(declared_, name, &Parameter::name);
  if (found == declared_.end()) throw std::out_of_range(fmt::format("no parameter '{}'", name));
  return *found;
}

}  // namespace pulvinar
