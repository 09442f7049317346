#pragma once

#include <memory>

#include "media/tracks.h"
#include "media/write/muxer.h"

namespace pulvinar::media {

/// Carries one track of sound or subtitles into the output.
class PassthroughWriter {
 public:
  virtual ~PassthroughWriter() = default;

  /// The packet is the writer's to change. Its times are the output's, in the track's time base.
  virtual void write(AVPacket& packet) = 0;

  /// Prepares for packets of another format. False if it cannot take them.
  virtual bool change_to(const PassthroughTrack& /*track*/) { return false; }

  virtual void finish() {}
};

/// Copies the track, or converts it if the container or its players do not take it. Null, with a
/// warning, if neither can be done. The track and the muxer must outlive the result.
std::unique_ptr<PassthroughWriter> make_passthrough_writer(const PassthroughTrack& track,
                                                           Muxer& muxer);

// For the two converters. Each throws Error before it adds a stream, if at all.
std::unique_ptr<PassthroughWriter> make_sound_converter(const PassthroughTrack& track,
                                                        const AVCodec& encoder, Muxer& muxer);
std::unique_ptr<PassthroughWriter> make_subtitle_converter(const PassthroughTrack& track,
                                                           const AVCodec& encoder, Muxer& muxer);
CodecPtr open_passthrough_decoder(const PassthroughTrack& track);
AVStream& add_passthrough_stream(const PassthroughTrack& track, Muxer& muxer);

}  // namespace pulvinar::media
