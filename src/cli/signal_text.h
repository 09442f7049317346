#pragma once

#include <string_view>
#include <vector>

namespace pulvinar::cli {

/// Reads one number a line, with a decimal point. Blank lines, what follows a #, and a heading are
/// skipped. Throws Error with the line and the cause.
std::vector<float> parse_signal(std::string_view bytes, std::string_view name);

}  // namespace pulvinar::cli
