#pragma once

#include <string>

#include "media/tracks.h"
#include "media/writer.h"

namespace pulvinar::media {

/// Gives an output, before its header is written, the input's tags that `wanted` asks for. One
/// warning, with the output's `name`, lists all that is lost.
void write_tags(const Tracks& tracks, KeptTags wanted, AVFormatContext& format, AVStream& video,
                const std::string& name);

}  // namespace pulvinar::media
