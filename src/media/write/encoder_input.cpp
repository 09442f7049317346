#include "media/write/encoder_input.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "media/libav/compat.h"
#include "media/text.h"

namespace pulvinar::media {
namespace {

constexpr std::string_view kKeepChroma = "ffv1 ffvhuff rawvideo mjpeg";
constexpr std::string_view kTakeOddSizes = "vp8 vp9 ffv1 rawvideo wrapped_avframe mjpeg webp";
constexpr std::string_view kTakeFullRange = "h264 hevc vp9 av1 ffv1 wrapped_avframe";
constexpr std::string_view kNameNoMatrix = "mpeg4 mpeg1video rawvideo wrapped_avframe";
constexpr std::string_view kAlwaysBt601 = "mjpeg vp8 webp theora flv1";

bool is_codec(const AVCodec& encoder, std::string_view names) {
  return is_among(avcodec_get_name(encoder.id), names);
}

AVPixelFormat choose_pixel_format(const AVCodec& encoder, const PictureFormat& format) {
  if (encoder.id == AV_CODEC_ID_GIF) return AV_PIX_FMT_RGB32;  // Quantised to a palette later.
  std::vector<AVPixelFormat> offered;
  for (const AVPixelFormat each : compat::pixel_formats(encoder)) {
    offered.push_back(without_range(each));
  }
  const auto takes = [&](AVPixelFormat wanted) {
    return std::ranges::find(offered, wanted) != offered.end();
  };
  const AVPixelFormat own = type_of(format).format;
  if (own == AV_PIX_FMT_NV12 && takes(own)) return own;
  const AVPixelFormat planar =
      own == AV_PIX_FMT_YUV444P && is_codec(encoder, kKeepChroma) ? own : AV_PIX_FMT_YUV420P;
  if (takes(AV_PIX_FMT_RGB24) && is_codec(encoder, "tiff jpeg2000")) return AV_PIX_FMT_RGB24;
  if (offered.empty() || takes(planar)) return planar;
  offered.push_back(AV_PIX_FMT_NONE);
  return avcodec_find_best_pix_fmt_of_list(offered.data(), planar, 0, nullptr);
}

}  // namespace

PixelType choose_pixel_type(const AVCodec& encoder, const PictureFormat& format) {
  PixelType type = type_of(format);
  type.format = choose_pixel_format(encoder, format);
  if (!is_codec(encoder, kTakeOddSizes)) {
    type.size = {round_up(type.size.width, 1 << type.traits().log2_chroma_w),
                 round_up(type.size.height, 1 << type.traits().log2_chroma_h)};
  }
  type.full_range = type.is_rgb() || type.is_grey() || encoder.id == AV_CODEC_ID_MJPEG ||
                    (type.full_range && is_codec(encoder, kTakeFullRange));
  if (is_codec(encoder, kNameNoMatrix)) type.matrix = space_of(customary_matrix(type.size));
  if (is_codec(encoder, kAlwaysBt601)) type.matrix = space_of(ColorMatrix::bt601);
  return type;
}

void describe_pictures(AVCodecContext& context, const PixelType& type, const PictureFormat& format,
                       const Tracks& tracks) {
  constexpr int kLargestAspectTerm = 65'535;
  context.width = type.size.width;
  context.height = type.size.height;
  context.pix_fmt = type.format;
  if (context.codec_id == AV_CODEC_ID_GIF) context.pix_fmt = AV_PIX_FMT_PAL8;
  if (context.codec_id == AV_CODEC_ID_MJPEG) {
    context.pix_fmt = type.format == AV_PIX_FMT_YUV444P ? AV_PIX_FMT_YUVJ444P : AV_PIX_FMT_YUVJ420P;
  }
  // A picture that was stretched to an even size is shown in its old shape.
  av_reduce(&context.sample_aspect_ratio.num, &context.sample_aspect_ratio.den,
            std::int64_t{tracks.pixel_aspect.num} * format.size.width * type.size.height,
            std::int64_t{tracks.pixel_aspect.den} * format.size.height * type.size.width,
            kLargestAspectTerm);

  context.color_range = type.full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  context.color_primaries = tracks.deep ? tracks.deep->primaries : tracks.primaries;
  context.color_trc = tracks.deep ? tracks.deep->transfer : tracks.transfer;
  // Players differ on untagged video. Left untagged, it looks like its source in each of them.
  const bool stays_untagged =
      !tracks.names_matrix && type.matrix == space_of(customary_matrix(type.size));
  context.colorspace = type.is_rgb()    ? AVCOL_SPC_RGB
                       : stays_untagged ? AVCOL_SPC_UNSPECIFIED
                                        : type.matrix;
}

// x265 takes colours in 50,000ths, and light in 10,000ths of a nit.
void state_light_levels(const DeepFormat& format, Dictionary& settings) {
  std::string text;
  if (const auto& display = format.display;
      display && display->has_primaries && display->has_luminance) {
    const auto pair = [](AVRational first, AVRational second, double unit) {
      return fmt::format("({:.0f},{:.0f})", av_q2d(first) * unit, av_q2d(second) * unit);
    };
    const auto color = [&](const AVRational* xy) { return pair(xy[0], xy[1], 50'000); };
    text += fmt::format(":master-display=G{}B{}R{}WP{}L{}", color(display->display_primaries[1]),
                        color(display->display_primaries[2]), color(display->display_primaries[0]),
                        color(display->white_point),
                        pair(display->max_luminance, display->min_luminance, 10'000));
  }
  if (format.content) {
    text += fmt::format(":max-cll={},{}", format.content->MaxCLL, format.content->MaxFALL);
  }
  av_dict_set(settings.address(), "x265-params", text.c_str(), AV_DICT_APPEND);
}

AVRational choose_time_base(const AVCodec& encoder, const AVOutputFormat* container,
                            const Tracks& tracks) {
  constexpr int kFewestTicks = 10'000;  // A second. Repaired times fall between the input's ticks.
  constexpr int kMostTicks = 200'000;   // Beyond it, MP4 cannot hold a pause of a few hours.
  if (is_codec(encoder, "mpeg1video mpeg2video") ||
      (container != nullptr && is_among(container->name, "avi yuv4mpegpipe mxf ogv"))) {
    return av_inv_q(tracks.frame_rate);
  }
  if (encoder.id == AV_CODEC_ID_MPEG4) return {1, 60'000};
  const int ticks = tracks.time_base.den;
  if (ticks > kMostTicks) return {1, 120'000};
  return {1, ticks * ceil_div(kFewestTicks, ticks)};
}

}  // namespace pulvinar::media
