#pragma once

#include <istream>
#include <string_view>

#include "media/read/orientation.h"

namespace pulvinar::media {

/// How an AVIF picture is turned, which FFmpeg 5.1 ignores; upright for any other file. Throws
/// Error for HEIC and for a tiled AVIF, of which FFmpeg gives nothing or one tile.
Orientation inspect_heif(std::istream& file, std::string_view name);

}  // namespace pulvinar::media
