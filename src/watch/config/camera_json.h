#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/json.h"
#include "options/config_file.h"

// Cameras as the API takes, shows and keeps them: an object with the keys of a config file.
namespace pulvinar::watch {

/// Changes `camera` by the members of the object `json`; null removes a value. Throws UsageError
/// for anything that could name a file of this machine.
void apply_camera_json(std::string_view json, options::CameraSection& camera);

/// The members `input` and one for each value, all as text.
void write_camera_json(JsonWriter& json, const options::CameraSection& camera);

/// Empty if there is no such file. Throws UsageError if it is damaged, or of a later format.
std::vector<options::CameraSection> read_api_state(const std::string& path);

/// Only its owner may read the file, since addresses hold passwords.
void write_api_state(const std::string& path, std::span<const options::CameraSection> cameras);

}  // namespace pulvinar::watch
