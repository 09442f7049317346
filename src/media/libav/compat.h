#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "media/libav/handles.h"

/// All that differs between FFmpeg 5.1 and later versions.
namespace pulvinar::media::compat {

#if LIBAVFORMAT_VERSION_MAJOR >= 61
using WrittenBytes = const std::uint8_t*;
#else
using WrittenBytes = std::uint8_t*;
#endif

/// What the container says of a track; empty if nothing.
inline std::string_view side_data(const AVStream& stream, AVPacketSideDataType type) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
  const AVPacketSideData* side = av_packet_side_data_get(stream.codecpar->coded_side_data,
                                                         stream.codecpar->nb_coded_side_data, type);
  const std::uint8_t* data = side != nullptr ? side->data : nullptr;
  const std::size_t bytes = side != nullptr ? side->size : 0;
#else
  std::size_t bytes = 0;
  const std::uint8_t* data = av_stream_get_side_data(&stream, type, &bytes);
#endif
  return {reinterpret_cast<const char*>(data), bytes};
}

inline void set_side_data(AVStream& stream, AVPacketSideDataType type, std::string_view data) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 30, 100)
  AVCodecParameters& track = *stream.codecpar;
  std::uint8_t* place =
      allocated(av_packet_side_data_new(&track.coded_side_data, &track.nb_coded_side_data, type,
                                        data.size(), 0))
          ->data;
#else
  std::uint8_t* place = allocated(av_stream_new_side_data(&stream, type, data.size()));
#endif
  std::memcpy(place, data.data(), data.size());
}

/// The container's rotation and mirroring, or null.
inline const std::int32_t* display_matrix(const AVStream& stream) {
  return reinterpret_cast<const std::int32_t*>(side_data(stream, AV_PKT_DATA_DISPLAYMATRIX).data());
}

/// Later versions copy it with the codec's parameters.
inline void copy_display_matrix([[maybe_unused]] AVStream& to,
                                [[maybe_unused]] const AVStream& from) {
#if LIBAVCODEC_VERSION_INT < AV_VERSION_INT(60, 30, 100)
  constexpr std::size_t kBytes = 9 * sizeof(std::int32_t);
  if (const std::int32_t* matrix = display_matrix(from)) {
    std::memcpy(allocated(av_stream_new_side_data(&to, AV_PKT_DATA_DISPLAYMATRIX, kBytes)), matrix,
                kBytes);
  }
#endif
}

inline bool is_interlaced(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
#else
  return frame.interlaced_frame != 0;
#endif
}

inline std::int64_t duration(const AVFrame& frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
  return frame.duration;
#else
  return frame.pkt_duration;
#endif
}

template <class T>
std::span<const T> up_to(const T* list, T terminator) {
  std::size_t count = 0;
  while (list != nullptr && list[count] != terminator) ++count;
  return {list, count};
}

// What an encoder accepts. An empty list means anything.
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
template <class T>
std::span<const T> supported(const AVCodec& codec, AVCodecConfig what) {
  const void* list = nullptr;
  int count = 0;
  avcodec_get_supported_config(nullptr, &codec, what, 0, &list, &count);
  return {static_cast<const T*>(list), static_cast<std::size_t>(count)};
}
inline std::span<const AVPixelFormat> pixel_formats(const AVCodec& codec) {
  return supported<AVPixelFormat>(codec, AV_CODEC_CONFIG_PIX_FORMAT);
}
inline std::span<const AVSampleFormat> sample_formats(const AVCodec& codec) {
  return supported<AVSampleFormat>(codec, AV_CODEC_CONFIG_SAMPLE_FORMAT);
}
inline std::span<const int> sample_rates(const AVCodec& codec) {
  return supported<int>(codec, AV_CODEC_CONFIG_SAMPLE_RATE);
}
#else
inline std::span<const AVPixelFormat> pixel_formats(const AVCodec& codec) {
  return up_to(codec.pix_fmts, AV_PIX_FMT_NONE);
}
inline std::span<const AVSampleFormat> sample_formats(const AVCodec& codec) {
  return up_to(codec.sample_fmts, AV_SAMPLE_FMT_NONE);
}
inline std::span<const int> sample_rates(const AVCodec& codec) {
  return up_to(codec.supported_samplerates, 0);
}
#endif

/// From 7.0, a filter graph must be told its input's colours beforehand.
inline constexpr bool kFilterSourceTakesColors = LIBAVUTIL_VERSION_MAJOR >= 59;

}  // namespace pulvinar::media::compat
