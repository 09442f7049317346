#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/reframe/path.h"

/// A crop's path as a TOML file, which people edit.
namespace pulvinar::options {

/// The newest format that this build reads. A file need not state its `version`.
inline constexpr int kPathFileVersion = 1;

/// A file is this, and then each of its shots.
std::string path_file_header();
std::string to_toml(const models::PathShot& shot);

/// These throw UsageError that starts with the file's name and the line of the first mistake.
std::vector<models::PathShot> parse_path(std::string_view bytes, const std::string& name);
std::vector<models::PathShot> read_path_file(const std::string& path);

}  // namespace pulvinar::options
