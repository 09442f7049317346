#include "media/read/packet_tee.h"

extern "C" {
#include <libavcodec/bsf.h>
}

#include <algorithm>
#include <span>
#include <utility>

#include "media/text.h"

namespace pulvinar::media {
namespace {

/// Whether parameter sets come among the pictures, and not from the container.
bool has_start_codes(const AVCodecParameters& video) {
  return is_among(avcodec_get_name(video.codec_id), "h264 hevc") &&
         (video.extradata_size == 0 || video.extradata[0] == 0);
}

/// Returns whether `packet` has brought other parameter sets, as side data.
bool take_parameter_sets(AVCodecContext& format, const AVPacket& packet) {
  std::size_t size = 0;
  const std::uint8_t* sets = av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, &size);
  const std::span known(format.extradata, format.extradata_size);
  if (size == 0 || std::ranges::equal(std::span(sets, size), known)) return false;
  void* copy = allocated(av_mallocz(size + AV_INPUT_BUFFER_PADDING_SIZE));
  av_free(std::exchange(format.extradata, static_cast<std::uint8_t*>(copy)));
  std::copy_n(sets, size, format.extradata);
  format.extradata_size = static_cast<int>(size);
  return true;
}

void extract_parameter_sets(AVCodecContext& format, const AVPacket& key_frame) {
  AVBSFContext* made = nullptr;
  check(av_bsf_list_parse_str("extract_extradata", &made), "look for parameter sets");
  const Handle<AVBSFContext, av_bsf_free> filter(made);
  filter->par_in->codec_id = format.codec_id;
  const PacketPtr packet(allocated(av_packet_clone(&key_frame)));
  if (av_bsf_init(made) >= 0 && av_bsf_send_packet(made, packet.get()) >= 0 &&
      av_bsf_receive_packet(made, packet.get()) >= 0) {
    take_parameter_sets(format, *packet);
  }
}

CodedPacket coded(CodedPacket::Kind kind, std::shared_ptr<const CodedTracks> tracks,
                  PacketPtr packet, AVRational time_base) {
  CodedPacket made{.kind = kind,
                   .tracks = std::move(tracks),
                   .bytes = static_cast<std::size_t>(packet->size),
                   .time = to_seconds(packet->pts, time_base),
                   .utc = std::chrono::system_clock::now()};
  made.data = std::move(packet);
  return made;
}

}  // namespace

PacketTee::PacketTee(PacketTap tap, const AVStream& video, int video_index, AVRational frame_rate,
                     TracksByStream passthrough)
    : tap_(std::move(tap)),
      format_(allocated(avcodec_alloc_context3(nullptr))),
      parser_(has_start_codes(*video.codecpar) ? av_parser_init(video.codecpar->codec_id) : nullptr,
              av_parser_close),
      time_base_(video.time_base),
      video_index_(video_index),
      interval_(av_rescale_q(1, av_inv_q(frame_rate), CodedTracks::kTimeBase)),
      passthrough_(std::move(passthrough)) {
  check(avcodec_parameters_to_context(format_.get(), video.codecpar), "describe the video");
  format_->framerate = frame_rate;
  if (parser_) parser_->flags |= PARSER_FLAG_COMPLETE_FRAMES;
}

PacketTee::~PacketTee() {
  tap_({});
}

void PacketTee::send(const AVPacket& packet) {
  PacketPtr copy(allocated(av_packet_clone(&packet)));
  if (packet.stream_index == video_index_) return send_video(std::move(copy));
  send_sound(std::move(copy));
}

void PacketTee::send_video(PacketPtr packet) {
  const bool is_key = (packet->flags & AV_PKT_FLAG_KEY) != 0;
  if (is_key) follow_format(*packet);
  if (!tracks_) return;
  av_packet_rescale_ts(packet.get(), time_base_, CodedTracks::kTimeBase);
  complete_times(*packet);
  tap_(coded(is_key ? CodedPacket::Kind::key_frame : CodedPacket::Kind::frame, tracks_,
             std::move(packet), CodedTracks::kTimeBase));
}

void PacketTee::send_sound(PacketPtr packet) {
  if (!tracks_ || packet->pts == AV_NOPTS_VALUE) return;
  const auto found = std::ranges::find(tracks_->sound, passthrough_.at(packet->stream_index));
  if (found == tracks_->sound.end()) return;
  CodedPacket sound =
      coded(CodedPacket::Kind::sound, tracks_, std::move(packet), (*found)->time_base);
  sound.sound_track = found - tracks_->sound.begin();
  tap_(std::move(sound));
}

void PacketTee::follow_format(const AVPacket& key_frame) {
  bool has_changed = take_parameter_sets(*format_, key_frame) || !tracks_;
  if (parser_) {
    std::uint8_t* picture = nullptr;
    int size = 0;
    av_parser_parse2(parser_.get(), format_.get(), &picture, &size, key_frame.data, key_frame.size,
                     AV_NOPTS_VALUE, AV_NOPTS_VALUE, 0);
    if (parser_->width <= 0) return;
    has_changed |= std::exchange(format_->width, parser_->width) != parser_->width;
    has_changed |= std::exchange(format_->height, parser_->height) != parser_->height;
    format_->pix_fmt = static_cast<AVPixelFormat>(parser_->format);
    if (has_changed) extract_parameter_sets(*format_, key_frame);
  }
  if (!has_changed) return;
  const auto tracks = std::make_shared<CodedTracks>();
  tracks->video.reset(allocated(avcodec_parameters_alloc()));
  check(avcodec_parameters_from_context(tracks->video.get(), format_.get()), "describe the video");
  tracks->frame_rate = format_->framerate;
  for (const auto& track : passthrough_) {
    if (track && track->is_sound()) tracks->sound.push_back(track);
  }
  tracks_ = tracks;
}

/// RTP has no decoding times, and libav's guesses are wrong around a jump of the clock.
void PacketTee::complete_times(AVPacket& packet) {
  constexpr std::int64_t kMillisecond = CodedTracks::kTimeBase.den / 1000;  // Matroska's tick.
  constexpr int kMostReordered = 16;
  const std::int64_t next = last_dts_ ? *last_dts_ + interval_ : 0;
  if (packet.pts == AV_NOPTS_VALUE) packet.pts = packet.dts == AV_NOPTS_VALUE ? next : packet.dts;
  if (packet.dts > packet.pts || packet.dts < packet.pts - kMostReordered * interval_) {
    packet.dts = packet.pts - format_->has_b_frames * interval_;
    if (last_dts_ && format_->has_b_frames > 0) packet.dts = std::min(next, packet.pts);
  }
  if (last_dts_) packet.dts = std::max(packet.dts, *last_dts_ + kMillisecond);
  packet.pts = std::max(packet.pts, packet.dts);
  if (packet.duration <= 0) packet.duration = interval_;
  last_dts_ = packet.dts;
}

}  // namespace pulvinar::media
