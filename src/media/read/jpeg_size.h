#pragma once

#include <istream>
#include <optional>

#include "core/geometry.h"

namespace pulvinar::media {

/// The size in the frame header of a baseline or progressive JPEG. Nothing for any other file.
std::optional<Size> jpeg_size(std::istream& file);

}  // namespace pulvinar::media
