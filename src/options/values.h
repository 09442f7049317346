#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "options/settings.h"

// The values that have a syntax of their own. The parsers behave as those of core/parse.h do.
namespace pulvinar::options {

/// N, WxH or "native".
models::SizeRequest parse_size(std::string_view text);
std::string format_size(const models::SizeRequest& size);

/// WxH.
Size parse_frame_size(std::string_view text);

/// N or WxH, of a network's input.
Size parse_network_size(std::string_view text);

/// Names with commas between them.
std::vector<std::string> parse_names(std::string_view text);

/// libav's name for a format of V4L2.
std::string parse_camera_format(std::string_view text);

/// Width to height, as W:H, W/H, WxH or one number.
Ratio parse_aspect(std::string_view text);
std::string format_aspect(Ratio aspect);

/// PORT, HOST:PORT or [IPV6]:PORT.
Address parse_address(std::string_view text);
std::string to_string(const Address& address);

/// "gaze", "classic", "novelty" or a path.
std::string parse_model(std::string_view text);

/// One device, or none for "auto".
std::optional<devices::DeviceId> parse_one_device(std::string_view text);
std::string format_devices(std::span<const devices::DeviceId> ids);

}  // namespace pulvinar::options
