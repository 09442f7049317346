#include "cli/parameters.h"

#include <fmt/core.h>

#include <deque>

namespace pulvinar::cli {

std::vector<Flag> flags_for(std::span<const models::Parameter> parameters,
                            std::initializer_list<Flag> others, const models::Given& defaults) {
  static std::deque<std::string> helps;  // Commands are made once, and a Flag only views its text.
  std::vector<Flag> flags;
  for (const models::Parameter& parameter : parameters) {
    const auto own = defaults.find(parameter.name);
    const std::string_view fallback = own == defaults.end() ? parameter.fallback : own->second;
    std::string& help = helps.emplace_back(parameter.help);
    if (!fallback.empty()) help += fmt::format(" [{}]", fallback);
    flags.push_back({parameter.name, parameter.placeholder, help});
  }
  flags.insert(flags.end(), others);
  return flags;
}

models::Given given_in(const Arguments& arguments, std::span<const models::Parameter> parameters) {
  models::Given given;
  for (const models::Parameter& parameter : parameters) {
    if (const auto found = arguments.flags.find(parameter.name); found != arguments.flags.end()) {
      given[found->first] = parameter.placeholder.empty() ? "true" : found->second;
    }
  }
  return given;
}

}  // namespace pulvinar::cli
