#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "media/coded.h"
#include "media/tracks.h"

namespace pulvinar::media {

/// By the index of a container's stream; null for one that is not passed through.
using TracksByStream = std::vector<std::shared_ptr<const PassthroughTrack>>;

/// Gives a PacketTap copies of one connection's packets, with all that a muxer needs and a camera
/// may leave out: both timestamps, the size and the parameter sets.
class PacketTee {
 public:
  /// `video` describes the packets of the stream `video_index`.
  PacketTee(PacketTap tap, const AVStream& video, int video_index, AVRational frame_rate,
            TracksByStream passthrough);
  PacketTee(const PacketTee&) = delete;
  PacketTee& operator=(const PacketTee&) = delete;
  ~PacketTee();

  void send(const AVPacket& packet);

 private:
  void send_video(PacketPtr packet);
  void send_sound(PacketPtr packet);
  void follow_format(const AVPacket& key_frame);
  void complete_times(AVPacket& packet);

  PacketTap tap_;
  CodecPtr format_;
  std::unique_ptr<AVCodecParserContext, void (*)(AVCodecParserContext*)> parser_;
  AVRational time_base_;
  int video_index_;
  std::int64_t interval_;
  TracksByStream passthrough_;
  std::shared_ptr<const CodedTracks> tracks_;  ///< Null until the first key frame.
  std::optional<std::int64_t> last_dts_;
};

}  // namespace pulvinar::media
