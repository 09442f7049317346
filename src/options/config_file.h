#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "options/option.h"

namespace pulvinar::options {

/// The newest format of config file that this build reads. A file need not state its `version`.
inline constexpr int kConfigVersion = 1;

/// Sets what a TOML file gives: `inputs`, and the options for `settings.product` by their names.
/// Throws UsageError that starts with the file's name and the line of the first mistake.
void apply_config_file(const std::string& path, Settings& settings);

/// The same for a file's bytes, in any encoding that `to_utf8` knows.
void apply_config(std::string_view bytes, std::string_view name, Settings& settings);

/// [cameras.NAME]
struct CameraSection {
  std::string name;
  std::string where{};  ///< For messages: "FILE:LINE".
  std::string input{};
  std::vector<Assignment> values{};

  /// Moving it in the file changes nothing.
  friend bool operator==(const CameraSection& a, const CameraSection& b) {
    return a.name == b.name && a.input == b.input && a.values == b.values;
  }
};

/// A config file that may have cameras. Each value is valid by itself.
struct RigFile {
  std::optional<std::vector<std::string>> inputs;
  std::vector<Assignment> values;
  std::vector<CameraSection> cameras;  ///< In the order of the file.
};

/// The top level takes `options`, and a camera `camera_options`. It throws as the others do.
RigFile read_rig_file(const std::string& path, std::span<const Option* const> options,
                      std::span<const Option* const> camera_options);

}  // namespace pulvinar::options
