#pragma once

#include <filesystem>

namespace pulvinar::devices {

/// Looks for a library that is loaded at run time: beside this code, and in its folder of
/// libraries. Empty if there is none.
std::filesystem::path find_module(const std::filesystem::path& name);

}  // namespace pulvinar::devices
