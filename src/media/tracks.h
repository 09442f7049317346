#pragma once

extern "C" {
#include <libavutil/mastering_display_metadata.h>
}

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/picture.h"
#include "media/file_tags.h"
#include "media/libav/pixels.h"

// What passes from a Reader to a Writer. Other layers see only the names, in frame.h and
// coded.h.
namespace pulvinar::media {

class PacketSpool;

struct PassthroughTrack {
  std::size_t ordinal = 0;  ///< Its place in Tracks::passthrough.
  ParametersPtr parameters;
  AVRational time_base{};
  int disposition = 0;
  std::string language;
  std::string title;
  bool may_change = false;  ///< Its later packets may be of another codec, rate or layout.

  [[nodiscard]] bool is_sound() const { return parameters->codec_type == AVMEDIA_TYPE_AUDIO; }
};

struct PassthroughPacket {
  std::shared_ptr<const PassthroughTrack> track;
  PacketPtr packet;
  double shift = 0;  ///< Seconds to add to its timestamps, for the clock of Frame::time.
  std::shared_ptr<const PacketSpool> spool{};  ///< If set, it stands for all the packets in that.
};

/// Of DeepPictures.
struct DeepFormat {
  PixelType type;
  AVColorPrimaries primaries = AVCOL_PRI_UNSPECIFIED;
  AVColorTransferCharacteristic transfer = AVCOL_TRC_UNSPECIFIED;
  std::optional<AVMasteringDisplayMetadata> display;
  std::optional<AVContentLightMetadata> content;
};

struct Tracks {
  AVRational time_base{1, 90'000};
  AVRational frame_rate{25, 1};
  AVRational pixel_aspect{1, 1};
  double start = 0;  ///< The Frame::time that is 0 in the output.

  bool names_matrix = true;
  AVColorPrimaries primaries = AVCOL_PRI_UNSPECIFIED;
  AVColorTransferCharacteristic transfer = AVCOL_TRC_UNSPECIFIED;
  std::optional<DeepFormat> deep;
  FileTags tags;

  std::vector<std::shared_ptr<const PassthroughTrack>> passthrough;
};

struct CodedTracks {
  static constexpr AVRational kTimeBase{1, 90'000};  ///< Of the video's packets.

  ParametersPtr video;
  AVRational frame_rate{};
  std::vector<std::shared_ptr<const PassthroughTrack>> sound;
};

/// Sound from this long before the start is kept: decoders need it to warm up.
inline constexpr double kPrerollSeconds = 0.05;

}  // namespace pulvinar::media
