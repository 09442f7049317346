#include "media/packet_file.h"

#include <fmt/core.h>

extern "C" {
#include <libavcodec/bsf.h>
}

#include "core/text.h"
#include "media/text.h"
#include "media/tracks.h"
#include "media/write/destination.h"

namespace pulvinar::media {
namespace {

const AVOutputFormat& container_for(const std::filesystem::path& path, AVCodecID codec) {
  const AVOutputFormat* container = av_guess_format(nullptr, path.c_str(), nullptr);
  if (container == nullptr) throw Error(fmt::format("this FFmpeg cannot write {}", path.string()));
  // A transport stream would take any codec as private data, which no player shows.
  const bool fits = is_among(container->name, "mpegts")
                        ? is_among(avcodec_get_name(codec), "h264 hevc mpeg4 mpeg2video")
                        : avformat_query_codec(container, codec, FF_COMPLIANCE_NORMAL) != 0;
  if (fits || is_among(container->name, "matroska")) return *container;
  throw Error(fmt::format("a {} file cannot hold {}; record to .mkv", path.extension().string(),
                          avcodec_get_name(codec)));
}

/// The muxer of transport streams gives parameter sets only to IDR pictures, which a key frame of
/// H.264 need not be.
std::shared_ptr<AVBSFContext> parameter_set_filter(const AVCodecParameters& video) {
  AVBSFContext* made = nullptr;
  check(av_bsf_list_parse_str("h264_mp4toannexb,dump_extra", &made), "repeat parameter sets");
  Handle<AVBSFContext, av_bsf_free> filter(made);
  check(avcodec_parameters_copy(made->par_in, &video), "describe the video");
  made->time_base_in = CodedTracks::kTimeBase;
  check(av_bsf_init(made), "repeat parameter sets");
  return filter;
}

}  // namespace

PacketFile::PacketFile(const std::filesystem::path& path, const CodedPacket& key_frame)
    : tracks_(key_frame.tracks), start_(key_frame.time) {
  if (tracks_->video->codec_id == AV_CODEC_ID_H264 &&
      lower_case(path.extension().string()) == ".ts") {
    filter_ = parameter_set_filter(*tracks_->video);
  }
  const AVCodecParameters& video = filter_ ? *filter_->par_out : *tracks_->video;
  const auto tracks = std::make_shared<Tracks>();
  tracks->start = start_;
  tracks->passthrough = tracks_->sound;
  EncoderOptions options;
  options.live = options.named_once_playable = true;
  destination_ = make_container_destination({LocatorKind::file, path},
                                            container_for(path, video.codec_id), tracks, options);

  const CodecPtr format(allocated(avcodec_alloc_context3(nullptr)));
  check(avcodec_parameters_to_context(format.get(), &video), "describe the video");
  format->codec_tag = 0;
  format->time_base = CodedTracks::kTimeBase;
  format->framerate = tracks_->frame_rate;
  destination_->start(*format);
}

PacketFile::~PacketFile() = default;

void PacketFile::write(const CodedPacket& packet) {
  PacketPtr copy(allocated(av_packet_clone(packet.data.get())));
  if (packet.kind == CodedPacket::Kind::sound) {
    return destination_->write_passthrough({std::make_shared<const PassthroughPacket>(
        PassthroughPacket{tracks_->sound.at(packet.sound_track), std::move(copy)})});
  }
  const std::int64_t origin = to_ticks(start_, CodedTracks::kTimeBase);
  copy->pts -= origin;
  copy->dts -= origin;
  const bool is_damaged = filter_ && (av_bsf_send_packet(filter_.get(), copy.get()) < 0 ||
                                      av_bsf_receive_packet(filter_.get(), copy.get()) < 0);
  if (!is_damaged) destination_->write_video(*copy);
}

void PacketFile::finish() {
  destination_->finish();
  destination_->commit();
}

void check_packet_file_name(const std::filesystem::path& path) {
  if (is_among(lower_case(path.extension().string()), ".mp4 .mkv .ts")) return;
  throw UsageError("the name must end in .mp4, .mkv or .ts");
}

bool plays_in_browsers(const CodedTracks& tracks) {
  const AVCodecParameters& video = *tracks.video;
  return video.codec_id == AV_CODEC_ID_H264 &&
         (video.format == AV_PIX_FMT_YUV420P || video.format == AV_PIX_FMT_YUVJ420P);
}

}  // namespace pulvinar::media
