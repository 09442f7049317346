#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "media/libav/codec.h"
#include "media/libav/filter_chain.h"
#include "media/libav/scaler.h"
#include "media/tracks.h"
#include "media/write/decode_times.h"
#include "media/write/encoding.h"
#include "media/write/nvenc_input.h"

namespace pulvinar::media {

/// The card, its driver or FFmpeg cannot encode such a video. Trying again will not help.
class EncoderUnsupported : public Error {
 public:
  using Error::Error;
};

/// Pictures to packets. It converts what the codec does not take as it is.
class VideoEncoder {
 public:
  /// Those that have become ready, in the context's time base.
  using Packets = std::vector<PacketPtr>;

  /// Throws Error if the encoder does not open. `container` is null for images.
  VideoEncoder(const AVCodec& encoder, const AVOutputFormat* container, const Tracks& tracks,
               const PictureFormat& format, const EncoderOptions& options);

  [[nodiscard]] const AVCodecContext& context() const { return *context_; }

  /// Names the time base in which the packets will be stored, so that no two share a time there.
  void store_in(AVRational time_base) { stored_time_base_ = time_base; }

  /// Times are seconds from the start of the output. The rest is as for Writer::write, and so is
  /// what this throws.
  Packets encode(const devices::PictureBuffer& picture, devices::Device* device, double time,
                 double duration, ImageView<const float> offsets = {});
  Packets encode(const DeepPicture& picture, double time, double duration,
                 ImageView<const float> offsets);
  Packets finish();

 private:
  void open(const EncoderOptions& options, const std::optional<DeepFormat>& deep);
  Packets encode(FramePtr frame, double time, double duration, ImageView<const float> offsets);
  void reach_end(AVPacket& last) const;
  FramePtr prepare(const devices::PictureBuffer& picture, devices::Device* device);
  FramePtr prepare_on_host(const devices::PictureBuffer& picture);
  devices::PictureBuffer download(const Picture& picture, devices::Device& device);
  FramePtr quantise(FramePtr frame);
  [[nodiscard]] std::int64_t next_pts(double time) const;
  Packets send(FramePtr frame);
  [[noreturn]] void lose_nvenc(const std::string& cause);

  devices::Device* gpu_;  ///< Null in software.
  PixelType type_;        ///< What pictures are converted to.
  std::optional<NvencInput> nvenc_;
  Codec context_;
  std::map<devices::Device*, std::unique_ptr<devices::Queue>> downloaders_;
  Scaler scaler_;
  FramePtr converted_ = make_frame();
  std::optional<FilterChain> palette_;
  AVRational stored_time_base_{};
  std::int64_t last_pts_ = -1;
  std::int64_t last_duration_ = 0;
  std::optional<std::int64_t> delay_;  ///< From decoding the first frame to showing it.
  std::map<std::int64_t, std::int64_t> durations_;  ///< By timestamp, of frames in the encoder.
  std::optional<DecodeTimes> decode_times_;
};

/// The message without its advice, for a failure that a fallback has handled.
inline std::string without_remedy(const std::exception& error) {
  const std::string message = error.what();
  return message.substr(0, message.rfind("; "));
}

}  // namespace pulvinar::media
