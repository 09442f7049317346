#pragma once

#include <string_view>

#include "media/read/orientation.h"

namespace pulvinar::media {

/// What the EXIF data of a whole PNG, WebP or TIFF file says; upright if it has none. FFmpeg 5.1
/// reads only a JPEG's.
Orientation exif_orientation(std::string_view image);

/// FFmpeg decodes such a file to black. A camera's DNG is not one.
bool is_jpeg_in_tiff(std::string_view image);

}  // namespace pulvinar::media
