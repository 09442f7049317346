#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "media/read/orientation.h"

namespace pulvinar::media {

/// Gives up to that many of a file's first bytes.
using ReadStart = std::function<std::string(std::size_t)>;

/// Whether a file that begins with these 12 bytes is of the family of HEIC and AVIF.
bool is_heif(std::string_view start);

/// How an AVIF picture is turned, which FFmpeg 5.1 ignores; upright for any other file. Throws
/// Error for HEIC, and for an AVIF in tiles or with a crop, which FFmpeg reads wrongly or not at
/// all.
Orientation inspect_heif(const ReadStart& read, std::string_view name);

}  // namespace pulvinar::media
