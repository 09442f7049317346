#include "media/write/passthrough_writer.h"

#include <fmt/core.h>

#include "core/error.h"
#include "core/log.h"
#include "media/text.h"

namespace pulvinar::media {
namespace {

/// These can hold more, but browsers and stream servers play only AAC and MP3 from them.
constexpr std::string_view kWantAac = "mp4 mov 3gp flv mpegts rtp_mpegts rtsp";

class Copier final : public PassthroughWriter {
 public:
  Copier(const PassthroughTrack& track, Muxer& muxer)
      : time_base_(track.time_base), muxer_(muxer), stream_(add_passthrough_stream(track, muxer)) {
    AVCodecParameters& copy = *stream_.codecpar;
    check(avcodec_parameters_copy(&copy, track.parameters.get()), "copy a track");
    copy.codec_tag = 0;
    if (copy.codec_id == AV_CODEC_ID_MP3) copy.block_align = 0;  // AVI's value misleads the others.
    stream_.time_base = track.is_sound() ? AVRational{1, copy.sample_rate} : track.time_base;
  }

  void write(AVPacket& packet) override { muxer_.write(packet, time_base_, stream_); }

 private:
  AVRational time_base_;
  Muxer& muxer_;
  AVStream& stream_;
};

bool can_copy(const PassthroughTrack& track, const Muxer& muxer) {
  constexpr int kLowestMp3Rate = 16'000;
  const AVCodecParameters& source = *track.parameters;
  const AVOutputFormat& container = muxer.container();
  const std::string_view codec = avcodec_get_name(source.codec_id);
  if (track.is_sound() && track.may_change) return false;
  // AAC from a transport stream describes itself only in its packets.
  if (codec == "aac" && source.extradata_size == 0 && (container.flags & AVFMT_GLOBALHEADER) != 0 &&
      (muxer.is_streaming() || !is_among(container.name, "mp4 mov matroska"))) {
    return false;
  }
  if (track.is_sound() && is_among(container.name, kWantAac)) {
    return codec == "aac" || (codec == "mp3" && source.sample_rate >= kLowestMp3Rate &&
                              is_among(container.name, "mp4 mov mpegts"));
  }
  if (is_among(container.name, "avi") && !is_among(codec, "mp3 ac3 pcm_s16le")) return false;
  if (is_among(codec, "dvd_subtitle") && is_among(container.name, kWantAac)) return false;
  if (codec.starts_with("adpcm")) return false;
  return avformat_query_codec(&container, source.codec_id, FF_COMPLIANCE_NORMAL) == 1;
}

const AVCodec* encoder_for(const PassthroughTrack& track, const AVOutputFormat& container) {
  if (!track.is_sound()) {
    const AVCodecDescriptor* traits = avcodec_descriptor_get(track.parameters->codec_id);
    if (traits == nullptr || (traits->props & AV_CODEC_PROP_TEXT_SUB) == 0) return nullptr;
    return avcodec_find_encoder(is_among(container.name, "mp4 mov") ? AV_CODEC_ID_MOV_TEXT
                                                                    : container.subtitle_codec);
  }
  if (is_among(container.name, kWantAac) || is_among(container.name, "matroska")) {
    return avcodec_find_encoder(AV_CODEC_ID_AAC);
  }
  return avcodec_find_encoder(container.audio_codec);
}

std::unique_ptr<PassthroughWriter> copy_or_convert(const PassthroughTrack& track, Muxer& muxer) {
  const AVCodecParameters& source = *track.parameters;
  if (track.is_sound() && (source.sample_rate <= 0 || source.ch_layout.nb_channels <= 0)) {
    throw Error("it is empty, or of an unknown kind");
  }
  if (can_copy(track, muxer)) return std::make_unique<Copier>(track, muxer);
  const AVCodec* encoder = encoder_for(track, muxer.container());
  if (encoder == nullptr) throw Error("this format cannot hold it; try a .mkv file");
  return track.is_sound() ? make_sound_converter(track, *encoder, muxer)
                          : make_subtitle_converter(track, *encoder, muxer);
}

}  // namespace

std::unique_ptr<PassthroughWriter> make_passthrough_writer(const PassthroughTrack& track,
                                                           Muxer& muxer) {
  // A GIF has no audio, so dropping it needs no warning.
  if (muxer.container().audio_codec == AV_CODEC_ID_NONE) return nullptr;
  try {
    return copy_or_convert(track, muxer);
  } catch (const Error& error) {
    log::warning("{} goes without a track of {} {}: {}", muxer.name(),
                 avcodec_get_name(track.parameters->codec_id),
                 track.is_sound() ? "sound" : "subtitles", error.what());
    return nullptr;
  }
}

CodecPtr open_passthrough_decoder(const PassthroughTrack& track) {
  const AVCodec* codec = avcodec_find_decoder(track.parameters->codec_id);
  if (codec == nullptr) throw Error("this FFmpeg cannot decode it");
  CodecPtr decoder(allocated(avcodec_alloc_context3(codec)));
  check(avcodec_parameters_to_context(decoder.get(), track.parameters.get()), "decode it");
  decoder->pkt_timebase = track.time_base;
  check(avcodec_open2(decoder.get(), codec, nullptr), "decode it");
  return decoder;
}

AVStream& add_passthrough_stream(const PassthroughTrack& track, Muxer& muxer) {
  AVStream& stream = muxer.add_stream();
  stream.disposition = track.disposition;
  if (!track.language.empty()) av_dict_set(&stream.metadata, "language", track.language.c_str(), 0);
  if (!track.title.empty()) av_dict_set(&stream.metadata, "title", track.title.c_str(), 0);
  return stream;
}

}  // namespace pulvinar::media
