#include <utility>
#include <vector>

#include "core/log.h"
#include "media/packet_spool.h"
#include "media/text.h"
#include "media/write/destination.h"
#include "media/write/passthrough_writer.h"
#include "media/write/tag_writer.h"

namespace pulvinar::media {
namespace {

/// After a reconnection, packets come from a new Reader, whose tracks may differ.
bool is_same_kind(const PassthroughTrack& first, const PassthroughTrack& second) {
  const AVCodecParameters& a = *first.parameters;
  const AVCodecParameters& b = *second.parameters;
  return a.codec_id == b.codec_id && a.sample_rate == b.sample_rate &&
         a.ch_layout.nb_channels == b.ch_layout.nb_channels;
}

class ContainerDestination final : public Destination {
 public:
  ContainerDestination(const Locator& target, const AVOutputFormat& container,
                       std::shared_ptr<const Tracks> tracks, const EncoderOptions& options)
      : tracks_(std::move(tracks)),
        tags_(options.tags),
        muxer_(target, container, options),
        video_(muxer_.add_stream()) {}

  AVRational start(const AVCodecContext& encoder) override {
    check(avcodec_parameters_from_context(video_.codecpar, &encoder), "set up the output");
    video_.time_base = video_time_base_ = encoder.time_base;
    video_.avg_frame_rate = encoder.framerate;
    video_.sample_aspect_ratio = encoder.sample_aspect_ratio;
    if (encoder.codec_id == AV_CODEC_ID_HEVC && is_among(muxer_.container().name, "mp4 mov")) {
      video_.codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');  // Apple's players take no other.
    }
    if (encoder.codec_id == AV_CODEC_ID_RAWVIDEO) {
      video_.codecpar->codec_tag = avcodec_pix_fmt_to_codec_tag(encoder.pix_fmt);
    }
    for (const auto& track : tracks_->passthrough) {
      passthrough_.push_back({make_passthrough_writer(*track, muxer_), track});
    }
    if (tags_) write_tags(*tracks_, *tags_, muxer_.format(), video_, muxer_.name());
    muxer_.start();
    return video_.time_base;
  }

  void write_video(AVPacket& packet) override { muxer_.write(packet, video_time_base_, video_); }

  void write_passthrough(const PassthroughPackets& packets) override {
    for (const auto& packet : packets) {
      if (!packet->spool) {
        route(*packet);
        continue;
      }
      packet->spool->replay([&](PassthroughPacket spooled) {
        spooled.shift = packet->shift;
        route(spooled);
      });
    }
  }

  void finish() override {
    for (const OutputTrack& output : passthrough_) {
      if (output.writer) output.writer->finish();
    }
    muxer_.finish();
  }

  void commit() override { muxer_.commit(); }

 private:
  struct OutputTrack {
    std::unique_ptr<PassthroughWriter> writer;
    std::shared_ptr<const PassthroughTrack> source;  ///< Of the last packet.
    std::int64_t end = 0;  ///< Of the last packet, for one that has no timestamp.
  };

  void route(const PassthroughPacket& packet) {
    const std::size_t ordinal = packet.track->ordinal;
    if (ordinal >= passthrough_.size() || !passthrough_[ordinal].writer) return;
    OutputTrack& output = passthrough_[ordinal];
    if (is_same_kind(*packet.track, *output.source) || output.writer->change_to(*packet.track)) {
      output.source = packet.track;
      write_passthrough(packet, *tracks_->passthrough[ordinal], output);
    } else if (!std::exchange(warned_, true)) {
      log::warning("the input's sound has changed format, so {} goes on without it", muxer_.name());
    }
  }

  void write_passthrough(const PassthroughPacket& passthrough, const PassthroughTrack& track,
                         OutputTrack& output) const {
    const PacketPtr packet(allocated(av_packet_clone(passthrough.packet.get())));
    av_packet_rescale_ts(packet.get(), passthrough.track->time_base, track.time_base);
    const std::int64_t shift = to_ticks(passthrough.shift - tracks_->start, track.time_base);
    packet->pts = packet->pts == AV_NOPTS_VALUE ? output.end : av_sat_add64(packet->pts, shift);
    output.end = av_sat_add64(packet->pts, packet->duration);
    if (to_seconds(output.end, track.time_base) < -kPrerollSeconds) return;
    if (!track.is_sound() && packet->pts < 0) {  // A cue that is on screen at the start.
      if (output.end <= 0) return;
      packet->pts = 0;
      packet->duration = output.end;
    }
    packet->dts = packet->pts;
    output.writer->write(*packet);
  }

  std::shared_ptr<const Tracks> tracks_;
  std::optional<KeptTags> tags_;
  Muxer muxer_;
  AVStream& video_;
  AVRational video_time_base_{};
  std::vector<OutputTrack> passthrough_;
  bool warned_ = false;
};

}  // namespace

std::unique_ptr<Destination> make_container_destination(const Locator& target,
                                                        const AVOutputFormat& container,
                                                        std::shared_ptr<const Tracks> tracks,
                                                        const EncoderOptions& options) {
  return std::make_unique<ContainerDestination>(target, container, std::move(tracks), options);
}

}  // namespace pulvinar::media
