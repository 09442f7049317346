#include <cstring>

#include "media/write/passthrough_writer.h"

namespace pulvinar::media {
namespace {

CodecPtr open_subtitle_encoder(const AVCodec& codec, const AVCodecContext& decoder) {
  CodecPtr encoder(allocated(avcodec_alloc_context3(&codec)));
  encoder->time_base = {1, 1000};
  if (const int size = decoder.subtitle_header_size; size > 0) {
    encoder->subtitle_header = static_cast<std::uint8_t*>(allocated(av_mallocz(size + 1)));
    std::memcpy(encoder->subtitle_header, decoder.subtitle_header, size);
    encoder->subtitle_header_size = size;
  }
  check(avcodec_open2(encoder.get(), &codec, nullptr), "convert it");
  return encoder;
}

/// From one text format to another. A cue that cannot be read is left out.
class SubtitleConverter final : public PassthroughWriter {
 public:
  SubtitleConverter(const PassthroughTrack& track, const AVCodec& encoder, Muxer& muxer)
      : muxer_(muxer),
        decoder_(open_passthrough_decoder(track)),
        encoder_(open_subtitle_encoder(encoder, *decoder_)),
        stream_(add_passthrough_stream(track, muxer)) {
    check(avcodec_parameters_from_context(stream_.codecpar, encoder_.get()), "convert subtitles");
    stream_.time_base = encoder_->time_base;
  }

  void write(AVPacket& packet) override {
    constexpr int kLongestCue = 1 << 16;
    const PacketPtr converted = make_packet();
    check(av_new_packet(converted.get(), kLongestCue), "convert subtitles");
    AVSubtitle cue{};
    int decoded = 0;
    if (avcodec_decode_subtitle2(decoder_.get(), &cue, &decoded, &packet) < 0 || decoded == 0)
      return;
    cue.start_display_time = 0;
    const int size = cue.num_rects > 0 ? avcodec_encode_subtitle(encoder_.get(), converted->data,
                                                                 kLongestCue, &cue)
                                       : 0;
    avsubtitle_free(&cue);
    if (size <= 0) return;
    av_shrink_packet(converted.get(), size);
    converted->pts = converted->dts = packet.pts;
    converted->duration = packet.duration;
    converted->flags = AV_PKT_FLAG_KEY;
    muxer_.write(*converted, decoder_->pkt_timebase, stream_);
  }

 private:
  Muxer& muxer_;
  CodecPtr decoder_;
  CodecPtr encoder_;
  AVStream& stream_;
};

}  // namespace

std::unique_ptr<PassthroughWriter> make_subtitle_converter(const PassthroughTrack& track,
                                                           const AVCodec& encoder, Muxer& muxer) {
  return std::make_unique<SubtitleConverter>(track, encoder, muxer);
}

}  // namespace pulvinar::media
