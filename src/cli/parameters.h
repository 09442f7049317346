#pragma once

#include <span>
#include <vector>

#include "cli/command.h"
#include "models/choices.h"

namespace pulvinar::cli {

/// A flag for each of an operator's parameters, and then `others`. `defaults` overrule fallbacks.
std::vector<Flag> flags_for(std::span<const models::Parameter> parameters,
                            std::initializer_list<Flag> others, const models::Given& defaults = {});

models::Given given_in(const Arguments& arguments, std::span<const models::Parameter> parameters);

inline models::Choices choices_in(const Arguments& arguments,
                                  std::span<const models::Parameter> parameters) {
  return models::choices_for("this command", parameters, given_in(arguments, parameters));
}

}  // namespace pulvinar::cli
