#pragma once

#include <map>
#include <string>
#include <vector>

#include "media/libav/handles.h"

namespace pulvinar::media {

using TagMap = std::map<std::string, std::string>;  ///< Keys are in lower case.

/// What a file says of itself, besides its pictures and its sound.
struct FileTags {
  struct Chapter {
    double begin = 0;  ///< Seconds from the first frame that is read.
    double end = 0;
    TagMap tags;
  };

  TagMap file;
  TagMap video;
  TagMap other_tracks;  ///< Of sound and subtitles, but for what a PassthroughTrack has.
  std::vector<Chapter> chapters;
  bool has_fine_chroma = false;                              ///< More than 4:2:0.
  std::map<AVPacketSideDataType, std::string> projection;    ///< 360-degree and stereo video.
  std::map<AVPacketSideDataType, std::string> light_levels;  ///< Of HDR.

  /// What no output holds, such as "an attachment".
  std::vector<std::string> left_out;
};

}  // namespace pulvinar::media
