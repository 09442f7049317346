#pragma once

#include <memory>
#include <optional>

#include "media/read/container.h"
#include "media/tracks.h"

namespace pulvinar::media {

/// The video track of that number, or else the one that a player would show. Throws Error.
AVStream& choose_video(const Container& container, std::optional<int> number);

/// Above 0, whatever the container claims.
AVRational nominal_frame_rate(AVFormatContext& format, AVStream& video);

/// Null unless the stream is sound or subtitles that can be carried over.
std::shared_ptr<PassthroughTrack> describe_passthrough(const AVStream& stream);

}  // namespace pulvinar::media
