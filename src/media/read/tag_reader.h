#pragma once

#include "media/file_tags.h"
#include "media/libav/pixels.h"
#include "media/read/demuxer.h"

namespace pulvinar::media {

/// Chapters and the timecode are those of the time that `options` ask for. `rate` is that at which
/// frames are read, and `pixels` is how they are stored.
FileTags read_tags(const Demuxer& demuxer, const ReaderOptions& options, AVRational rate,
                   const PixelType& pixels);

}  // namespace pulvinar::media
