#include "media/sound.h"

extern "C" {
#include <libswresample/swresample.h>
}

#include <fmt/core.h>

#include "core/error.h"
#include "core/log.h"
#include "media/libav/handles.h"
#include "media/libav/log_bridge.h"

namespace pulvinar::media {
namespace {

/// Samples are converted as if there were one channel, so that no layout needs to be known.
void append_mean(const AVFrame& frame, std::vector<float>& samples) {
  const auto format = static_cast<AVSampleFormat>(frame.format);
  const int channels = frame.ch_layout.nb_channels;
  const int together = av_sample_fmt_is_planar(format) != 0 ? 1 : channels;
  AVChannelLayout mono{};
  av_channel_layout_default(&mono, 1);
  SwrContext* made = nullptr;
  check(swr_alloc_set_opts2(&made, &mono, AV_SAMPLE_FMT_FLT, 1, &mono, format, 1, 0, nullptr),
        "convert it");
  const Handle<SwrContext, swr_free> converter(made);
  check(swr_init(made), "convert it");

  const std::size_t start = samples.size();
  samples.resize(start + frame.nb_samples);
  const int count = frame.nb_samples * together;
  std::vector<float> values(count);
  for (int plane = 0; plane < channels / together; ++plane) {
    auto* target = reinterpret_cast<std::uint8_t*>(values.data());
    const std::uint8_t* source = frame.extended_data[plane];
    check(swr_convert(made, &target, count, &source, count), "convert it");
    for (int i = 0; i < count; ++i) samples[start + i / together] += values[i] / channels;
  }
}

Sound decode_sound(const std::string& file, std::size_t most_samples) {
  Dictionary limits;
  limits.set("format_whitelist", "wav,w64,flac,aiff,ogg,mp3");
  AVFormatContext* opened = nullptr;
  check(avformat_open_input(&opened, ("file:" + file).c_str(), nullptr, limits.address()),
        "open it as sound");
  const Handle<AVFormatContext, avformat_close_input> container(opened);
  check(avformat_find_stream_info(opened, nullptr), "read it");
  const AVCodec* codec = nullptr;
  const int track =
      check(av_find_best_stream(opened, AVMEDIA_TYPE_AUDIO, -1, -1, &codec, 0), "find its sound");
  const CodecPtr decoder(allocated(avcodec_alloc_context3(codec)));
  check(avcodec_parameters_to_context(decoder.get(), opened->streams[track]->codecpar),
        "decode it");
  check(avcodec_open2(decoder.get(), codec, nullptr), "decode it");

  Sound sound;
  bool damaged = false;
  const PacketPtr packet = make_packet();
  const FramePtr frame = make_frame();
  for (bool ended = false; !ended; av_packet_unref(packet.get())) {
    const int status = av_read_frame(opened, packet.get());
    ended = status == AVERROR_EOF;
    if (!ended && check(status, "read it") == 0 && packet->stream_index != track) continue;
    damaged |= avcodec_send_packet(decoder.get(), ended ? nullptr : packet.get()) < 0;
    while (avcodec_receive_frame(decoder.get(), frame.get()) == 0) {
      sound.rate = frame->sample_rate;
      append_mean(*frame, sound.samples);
    }
    if (sound.samples.size() > most_samples) {
      throw Error(fmt::format("it has over {} samples; cut it into parts", most_samples));
    }
  }
  if (sound.samples.empty()) throw Error("none of its sound can be decoded");
  if (damaged) log::warning("{}: parts of it could not be decoded, and are left out", file);
  return sound;
}

}  // namespace

Sound read_sound(const std::string& file, std::size_t most_samples) {
  route_libav_log();
  try {
    return decode_sound(file, most_samples);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", file, error.what()));
  }
}

}  // namespace pulvinar::media
