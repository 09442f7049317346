#pragma once

#include <memory>

#include "media/tracks.h"
#include "media/write/encoding.h"

namespace pulvinar::media {

/// Where encoded pictures go: into a container, or into image files.
class Destination {
 public:
  virtual ~Destination() = default;

  /// Comes first. `encoder` describes the video. Returns the time base in which that is stored.
  virtual AVRational start(const AVCodecContext& encoder) = 0;

  /// Whether to encode the next picture. Asked once for each.
  virtual bool accept_picture() { return true; }

  virtual void write_video(AVPacket& packet) = 0;
  virtual void write_passthrough(const PassthroughPackets& /*passthrough*/) {}
  virtual void finish() {}
  virtual void commit() = 0;
};

std::unique_ptr<Destination> make_image_destination(const Locator& target, bool overwrite);

std::unique_ptr<Destination> make_container_destination(const Locator& target,
                                                        const AVOutputFormat& container,
                                                        std::shared_ptr<const Tracks> tracks,
                                                        const EncoderOptions& options);

}  // namespace pulvinar::media
