#include "media/write/encoding.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/error.h"
#include "media/libav/compat.h"
#include "media/libav/log_bridge.h"
#include "media/text.h"
#include "media/write/roi.h"
#include "media/write/tuning.h"

namespace pulvinar::media {
namespace {

/// The encoders of a codec, best first. FFmpeg's own first choice may need special hardware.
struct Family {
  std::string_view names;
  std::array<const char*, 3> encoders;
  const char* nvenc;
};

constexpr std::array kFamilies{
    Family{"h264 avc x264", {"libx264", "libopenh264"}, "h264_nvenc"},
    Family{"hevc h265 x265", {"libx265"}, "hevc_nvenc"},
    Family{"av1", {"libsvtav1", "libaom-av1", "librav1e"}, "av1_nvenc"},
    Family{"vp9", {"libvpx-vp9"}, ""},
    Family{"vp8", {"libvpx"}, ""},
    Family{"webp", {"libwebp"}, ""},
    Family{"mjpeg jpeg jpg", {"mjpeg"}, ""},
    Family{"tiff tif", {"tiff"}, ""},
    Family{"targa tga", {"targa"}, ""},
    Family{"jpeg2000 jp2", {"jpeg2000"}, ""},
};

constexpr std::string_view kHoldsH264 = "mp4 mov matroska mpegts flv rtsp rtp_mpegts avi nut 3gp";

Encoding find_encoder(const std::string& name) {
  for (const Family& family : kFamilies) {
    if (!is_among(name, family.names)) continue;
    for (const char* candidate : family.encoders) {
      if (const AVCodec* encoder = avcodec_find_encoder_by_name(candidate)) {
        return {nullptr, encoder, family.nvenc};
      }
    }
    return {};
  }
  const AVCodec* encoder = avcodec_find_encoder_by_name(name.c_str());
  if (const auto* codec = avcodec_descriptor_get_by_name(name.c_str()); codec && !encoder) {
    encoder = avcodec_find_encoder(codec->id);
  }
  return {nullptr, encoder && encoder->type == AVMEDIA_TYPE_VIDEO ? encoder : nullptr, {}};
}

const char* container_for_url(const Locator& target) {
  const std::string_view scheme = std::string_view(target.text).substr(0, target.text.find(':'));
  if (is_among(scheme, "rtsp rtsps")) return "rtsp";
  if (is_among(scheme, "rtmp rtmps")) return "flv";
  if (is_among(scheme, "udp tcp srt rist http https")) return "mpegts";
  if (scheme == "rtp") return "rtp_mpegts";
  throw UsageError(fmt::format("cannot stream to {}; use an rtsp, rtmp, srt, udp or tcp address",
                               target.display()));
}

const AVOutputFormat& choose_container(const Locator& target) {
  const std::string extension = extension_of(target.text);
  const AVOutputFormat* container = nullptr;
  if (target.kind == LocatorKind::url) {
    container = av_guess_format(container_for_url(target), nullptr, nullptr);
  } else {
    container = av_guess_format(nullptr, extension == "m4v" ? "x.mp4" : ("x." + extension).c_str(),
                                nullptr);
    // Those that open files of their own could not be written safely.
    if (container && (container->flags & AVFMT_NOFILE) != 0) container = nullptr;
    std::error_code missing;
    const bool is_stream =
        target.kind == LocatorKind::pipe || std::filesystem::is_other(target.text, missing);
    if (!container && is_stream) container = av_guess_format("matroska", nullptr, nullptr);
  }
  if (container == nullptr || container->video_codec == AV_CODEC_ID_NONE ||
      is_among(extension, "mp3 flac aiff m4a")) {  // Their one picture is cover art.
    throw UsageError(fmt::format(
        "cannot write video to {}; end its name in .mp4, .mkv, .webm, .mov, .gif, .png or .jpg",
        target.display()));
  }
  return *container;
}

std::string usual_codec(const AVOutputFormat& container) {
  if (is_among(container.name, kHoldsH264)) return "h264";
  if (is_among(container.name, "webm ivf")) return "vp9";
  return avcodec_get_name(container.video_codec);
}

bool holds(const AVOutputFormat& container, AVCodecID codec) {
  if (is_among(container.name, "mpegts rtp_mpegts rtsp")) {  // These do not answer the query.
    return is_among(avcodec_get_name(codec), "h264 hevc mpeg4 mpeg2video mpeg1video");
  }
  return codec == container.video_codec ||
         avformat_query_codec(&container, codec, FF_COMPLIANCE_NORMAL) == 1;
}

}  // namespace

bool can_keep_depth(const EncoderOptions& options) {
  const AVCodec* encoder = find_encoder(lower_case(options.codec)).encoder;
  return encoder != nullptr && std::string_view(encoder->name) == "libx265" &&
         std::ranges::count(compat::pixel_formats(*encoder), AV_PIX_FMT_YUV420P10) > 0;
}

Encoding choose_encoding(const Locator& target, const EncoderOptions& options) {
  route_libav_log();
  const bool images = target.kind != LocatorKind::url && is_image_name(target.text) &&
                      extension_of(target.text) != "avif";
  const AVOutputFormat* container = images ? nullptr : &choose_container(target);
  const std::string usual = images ? extension_of(target.text) : usual_codec(*container);
  const std::string name = options.codec.empty() ? usual : lower_case(options.codec);

  Encoding encoding = find_encoder(name);
  if (encoding.encoder == nullptr) {
    throw UsageError(fmt::format(
        "there is no video encoder for '{}'; `pulvinar devices` lists those for --codec", name));
  }
  const AVCodec* for_images = images ? find_encoder(usual).encoder : nullptr;
  if (images ? !for_images || for_images->id != encoding.encoder->id
             : !holds(*container, encoding.encoder->id)) {
    throw UsageError(fmt::format("{} cannot hold {} video; leave --codec out, or write a .mkv file",
                                 target.display(), name));
  }
  encoding.container = container;
  check_tuning(*encoding.encoder, options);
  if (options.steered) check_roi_support(*encoding.encoder, options);
  // Presets are specific to an encoder. NVENC has no lossless quality, and ignores quantiser
  // offsets.
  if (!options.preset.empty() || options.quality == 0 || options.steered) encoding.nvenc.clear();
  return encoding;
}

}  // namespace pulvinar::media
