#pragma once

#include <string>

#include "models/detection/network_description.h"

namespace pulvinar::options {

/// The newest format that this build reads. A file need not state its `version`.
inline constexpr int kNetworkFileVersion = 1;

/// Reads a TOML file that describes a detector or a classifier. Any other name is that of the
/// network itself. Throws UsageError that starts with the file's name and the line of the first
/// mistake.
models::NetworkDescription describe_network(const std::string& path);

}  // namespace pulvinar::options
