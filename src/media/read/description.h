#pragma once

#include "media/read/conformer.h"
#include "media/read/demuxer.h"

namespace pulvinar::media {

bool is_still(const Demuxer& demuxer);

/// Fills in every field except those about the decoder.
VideoInfo describe_video(const Demuxer& demuxer, const Conformer& conformer,
                         const ReaderOptions& options);

Tracks describe_tracks(const Demuxer& demuxer, const Conformer& conformer, const AVFrame& first,
                       const ReaderOptions& options);

}  // namespace pulvinar::media
