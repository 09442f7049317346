#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "models/expression/expression.h"

namespace pulvinar::operators {

/// The planes that a filter may read, as its expressions number them.
enum FilterInput : int { red, green, blue, heat, across, down, filter_input_count };

/// What red, green and blue become.
using FilterStep = std::array<models::expression::Expression, 3>;

/// Whether it names `blur-objects`, which is no expression and comes before all those.
bool blurs_objects(std::string_view chain);

/// The others: see docs/operators.md. Throws UsageError with the position and the cause of a
/// mistake.
std::vector<FilterStep> parse_filters(std::string_view chain);

}  // namespace pulvinar::operators
