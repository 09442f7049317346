#include "media/read/description.h"

#include <algorithm>
#include <cmath>

#include "media/libav/pixels.h"
#include "media/read/nvdec.h"
#include "media/read/tag_reader.h"

namespace pulvinar::media {
namespace {

std::optional<double> stated_duration(const Demuxer& demuxer) {
  const Container& container = demuxer.container();
  const AVFormatContext& format = container.format();
  if (container.live() || demuxer.was_spliced()) return std::nullopt;
  if (container.image_count() > 0 || is_still(demuxer)) {
    return std::max<double>(container.image_count(), 1) / av_q2d(demuxer.frame_rate());
  }
  if (format.duration_estimation_method == AVFMT_DURATION_FROM_BITRATE) return std::nullopt;
  if (demuxer.video().duration > 0) return demuxer.seconds(demuxer.video().duration);
  if (format.duration > 0) return to_seconds(format.duration, {1, AV_TIME_BASE});
  return std::nullopt;
}

AVRational limited_rate(const Demuxer& demuxer, const ReaderOptions& options) {
  const bool is_limited = options.most_rate && *options.most_rate < av_q2d(demuxer.frame_rate());
  return is_limited ? av_d2q(*options.most_rate, 65535) : demuxer.frame_rate();
}

}  // namespace

bool is_still(const Demuxer& demuxer) {
  const Container& container = demuxer.container();
  const std::string_view format = container.format().iformat->name;
  return container.is_plain_file() && is_image_name(container.format().url) &&
         (format == "image2" || format.ends_with("_pipe") || demuxer.video().nb_frames == 1);
}

VideoInfo expected_video(const Demuxer& demuxer, const ReaderOptions& options) {
  constexpr Size kUsualSize{1920, 1080};  // A camera may tell its size only with a key frame.
  const AVCodecParameters& track = *demuxer.video().codecpar;
  VideoInfo info;
  info.format.size =
      track.width > 0 && track.height > 0 ? Size{track.width, track.height} : kUsualSize;
  info.fallback_reason = nvdec_obstacle(demuxer.video());
  const AVRational frame_rate = limited_rate(demuxer, options);
  info.frame_rate = {frame_rate.num, frame_rate.den};
  info.live = demuxer.container().live();
  info.longest_wait = demuxer.longest_wait();
  info.over_udp = demuxer.container().over_udp();
  info.still = is_still(demuxer);
  info.duration = options.duration;
  double rate = info.frame_rate.value();
  if (const std::optional<double> whole = stated_duration(demuxer)) {
    info.duration =
        std::min(std::max(*whole - options.start, 0.0), options.duration.value_or(*whole));
    if (demuxer.video().nb_frames > 0) rate = demuxer.video().nb_frames / *whole;
  }
  rate = std::min(rate, options.most_rate.value_or(rate));
  if (info.duration) info.frame_count = std::max(1LL, std::llround(*info.duration * rate));
  if (info.frame_count && options.most_frames) {
    info.frame_count = std::min<std::int64_t>(*info.frame_count, *options.most_frames);
  }
  return info;
}

VideoInfo describe_video(const Demuxer& demuxer, const Conformer& conformer,
                         const ReaderOptions& options) {
  VideoInfo info = expected_video(demuxer, options);
  info.format = conformer.format();
  info.pixel_aspect = {conformer.pixel_aspect().num, conformer.pixel_aspect().den};
  info.device = conformer.device();
  return info;
}

Tracks describe_tracks(const Demuxer& demuxer, const Conformer& conformer, const AVFrame& first,
                       const ReaderOptions& options) {
  Tracks tracks;
  tracks.time_base = demuxer.video().time_base;
  tracks.frame_rate = limited_rate(demuxer, options);
  tracks.pixel_aspect = conformer.pixel_aspect();
  tracks.start = options.start;
  tracks.passthrough = demuxer.passthrough_tracks();
  const PixelType type = pixels_of(first, conformer.format().matrix).type;
  // Another thread is reading a live input by now.
  if (!demuxer.container().live())
    tracks.tags = read_tags(demuxer, options, tracks.frame_rate, type);
  if (is_hdr(first.color_trc)) {
    tracks.primaries = AVCOL_PRI_BT709;
    tracks.transfer = AVCOL_TRC_BT709;
  } else {
    tracks.names_matrix =
        first.colorspace != AVCOL_SPC_UNSPECIFIED || type.is_rgb() || type.is_grey();
    if (first.color_primaries != AVCOL_PRI_RESERVED0) tracks.primaries = first.color_primaries;
    if (first.color_trc != AVCOL_TRC_RESERVED0) tracks.transfer = first.color_trc;
  }
  return tracks;
}

}  // namespace pulvinar::media
