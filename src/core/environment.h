#pragma once

#include <optional>

namespace pulvinar {

/// The seconds in an environment variable, if it is set. Throws UsageError unless that is a number
/// from 0 on; `zero_means` completes the message.
std::optional<double> seconds_from_environment(const char* name, const char* zero_means);

}  // namespace pulvinar
