#pragma once

#include <map>
#include <memory>
#include <optional>

#include "media/libav/filter_chain.h"
#include "media/libav/scaler.h"
#include "media/tracks.h"
#include "media/write/decode_times.h"
#include "media/write/encoding.h"

namespace pulvinar::media {

/// Pictures in the host's memory to packets. It converts what the codec does not take as it is.
class VideoEncoder {
 public:
  /// Throws Error if the encoder does not open. `container` is null for images.
  VideoEncoder(const AVCodec& encoder, const AVOutputFormat* container, const Tracks& tracks,
               const PictureFormat& format, const EncoderOptions& options);

  [[nodiscard]] const AVCodecContext& context() const { return *context_; }

  /// Times are seconds from the start of the output. `offsets` are as for Writer::write.
  void send(const devices::PictureBuffer& picture, double time, double duration,
            ImageView<const float> offsets = {});
  void finish();

  /// In the context's time base. Null if none is ready.
  PacketPtr receive();

 private:
  FramePtr prepare(const devices::PictureBuffer& picture);
  FramePtr quantise(FramePtr frame);

  std::unique_ptr<devices::Queue> gpu_queue_;
  CodecPtr context_;
  PixelType type_;  ///< What pictures are converted to.
  Scaler scaler_;
  FramePtr converted_ = make_frame();
  std::optional<FilterChain> palette_;
  std::int64_t last_pts_ = -1;
  std::map<std::int64_t, std::int64_t> durations_;  ///< By timestamp, of frames in the encoder.
  std::optional<DecodeTimes> decode_times_;
};

/// The message without its advice, for a failure that a fallback has handled.
inline std::string without_remedy(const std::exception& error) {
  const std::string message = error.what();
  return message.substr(0, message.rfind("; "));
}

}  // namespace pulvinar::media
