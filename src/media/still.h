#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "core/image_view.h"
#include "devices/picture_buffer.h"

namespace pulvinar::media {

/// Whether the extension is that of a still image, or of a GIF, whose first frame counts as one.
bool is_still_name(const std::filesystem::path& path);

/// The image in a file, upright, and on mid-grey where it is transparent. It uses no threads of its
/// own. Throws Error if the file is missing, damaged or a video.
devices::PictureBuffer read_still(const std::filesystem::path& path);

/// Whether its chroma exceeds what compression noise adds to a grey picture.
bool has_color(const Picture& picture);

/// Scales with an anti-aliasing bicubic filter, to planes of full range: one of grey, or three of
/// red, green and blue.
std::vector<std::uint8_t> scaled_planes(const Picture& picture, Size size, int channels);
std::vector<std::uint8_t> scaled_planes(ImageView<const std::uint8_t> grey, Size size,
                                        int channels);

}  // namespace pulvinar::media
