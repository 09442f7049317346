#pragma once

#include "media/reader.h"
#include "options/settings.h"

namespace pulvinar::stream {

/// Those that choose a file's frames. It is decoded in software.
inline media::ReaderOptions file_reader_options(const options::Settings& settings) {
  media::ReaderOptions options;
  options.video_track = settings.video_track;
  options.start = settings.start;
  options.duration = settings.duration;
  options.most_rate = settings.fps;
  return options;
}

}  // namespace pulvinar::stream
