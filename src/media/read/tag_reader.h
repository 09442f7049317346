#pragma once

#include "media/file_tags.h"
#include "media/read/demuxer.h"

namespace pulvinar::media {

/// Chapters and the timecode are those of the time that `options` ask for.
FileTags read_tags(const Demuxer& demuxer, const ReaderOptions& options);

}  // namespace pulvinar::media
