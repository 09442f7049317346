#pragma once

#include <cstdint>
#include <istream>
#include <optional>

// libav's demuxers for these formats cannot resynchronise after damage. Each function gives the
// offset of the first frame that begins at `from` or later.
namespace pulvinar::media {

std::optional<std::int64_t> find_y4m_frame(std::istream& file, std::int64_t from);
std::optional<std::int64_t> find_gif_frame(std::istream& file, std::int64_t from);

/// IVF has no sync marker, so this looks for a chain of consistent frame headers.
std::optional<std::int64_t> find_ivf_frame(std::istream& file, std::int64_t from);

}  // namespace pulvinar::media
