#pragma once

#include <string>
#include <vector>

#include "options/config_file.h"

namespace pulvinar::watch {

using options::CameraSection;

/// What `pulvinar watch` was started with.
struct RigSource {
  std::string config_file{};  ///< Empty for none.
  std::vector<options::Assignment> flags{};
  std::vector<std::string> inputs{};  ///< They replace the file's `inputs`, and not its cameras.
};

struct RigConfig {
  options::Settings defaults;
  std::vector<CameraSection> cameras;

  /// Those of one camera, with its input. Throws UsageError if they contradict one another.
  [[nodiscard]] options::Settings settings_of(const CameraSection& camera) const;

  /// Throws UsageError, which starts with the place of the camera at fault, if there are no or too
  /// many cameras, or two would write one file.
  void check_together() const;
};

/// A camera's own values win over flags, and flags over the file's top level. Throws UsageError.
RigConfig read_rig_config(const RigSource& source);

/// Throws UsageError if it names a folder, or a file that is not there.
void check_input_exists(const std::string& input);

/// "FILE:LINE: camera 'NAME'", for messages.
std::string place_of(const CameraSection& camera);

/// `target` of --output, --meta, --maps or --events, for one camera.
std::string output_for(const std::string& target, const std::string& camera, int stream);

}  // namespace pulvinar::watch
