#include "media/read/session_reuse.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "media/read/key_frames.h"
#include "media/text.h"

namespace pulvinar::media {
namespace {

/// Works on AVCodecParameters and AVCodecContext. A session is filed under what its context says at
/// the end, so one whose video has changed on the way suits no file like the one that it began
/// with.
template <class Video>
std::string parameters_of(const Video& video, AVColorSpace matrix) {
  return fmt::format(
      "{} {} {}x{} {}:{} {} {} {} {} {}", static_cast<int>(video.codec_id), video.profile,
      video.width, video.height, video.sample_aspect_ratio.num, video.sample_aspect_ratio.den,
      static_cast<int>(matrix), static_cast<int>(video.color_range),
      static_cast<int>(video.color_primaries), static_cast<int>(video.color_trc),
      std::string_view(reinterpret_cast<const char*>(video.extradata), video.extradata_size));
}

}  // namespace

bool SessionReuse::suits(const Demuxer& demuxer) {
  const Container& container = demuxer.container();
  return container.is_plain_file() && container.is_format("mov matroska mpegts") &&
         !demuxer.was_spliced() &&
         is_among(avcodec_get_name(demuxer.video().codecpar->codec_id), "h264 hevc vp8 vp9 av1");
}

SessionReuse::SessionReuse(DecoderCache& cache, const Demuxer& demuxer, const devices::Device& gpu,
                           double pixels)
    : cache_(cache),
      video_(*demuxer.video().codecpar),
      offer_(cache.take(gpu, parameters_of(video_, video_.color_space), pixels)),
      inherits_(offer_.session != nullptr) {}

void SessionReuse::prepare(AVPacket& packet, DecoderSession& session) {
  const bool is_key = (packet.flags & AV_PKT_FLAG_KEY) != 0;
  if (is_key && is_idr(packet, video_)) latest_idr_.reset(allocated(av_packet_clone(&packet)));
  if (session.state->nvdec_started) offer_.permit = nullptr;
  if (std::exchange(has_begun_, true) || !inherits_) return;

  // In H.264 a flush starts a new session, and an IDR picture makes it needless.
  if (video_.codec_id == AV_CODEC_ID_H264 && !latest_idr_) {
    session.codec->flush();
    session.state->nvdec_started = false;
  }
  // The earlier file may have replaced the parameter sets.
  if (video_.extradata_size > 0 &&
      av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) == nullptr) {
    std::copy_n(video_.extradata, video_.extradata_size,
                allocated(av_packet_new_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA,
                                                  video_.extradata_size)));
  }
}

// Only a flush ends draining. So in H.264, copies of an IDR picture push the delayed frames out
// instead, one each, and libav discards the copies.
PacketPtr SessionReuse::next_filler(const AVCodecContext& context) {
  if (!latest_idr_ || fillers_ >= context.has_b_frames) return nullptr;
  ++fillers_;
  PacketPtr filler(allocated(av_packet_clone(latest_idr_.get())));
  av_packet_free_side_data(filler.get());
  filler->flags |= AV_PKT_FLAG_DISCARD;
  filler->pts = filler->dts = AV_NOPTS_VALUE;
  return filler;
}

void SessionReuse::Reversals::note(std::int64_t time) {
  if (time != AV_NOPTS_VALUE && time <= std::exchange(latest, time)) ++count;
}

void SessionReuse::stamp(AVFrame& frame) {
  shown_.note(frame.pts);
  decoded_.note(frame.pkt_dts);
  const bool is_doubtful = frame.pts == AV_NOPTS_VALUE || shown_.count > decoded_.count;
  frame.best_effort_timestamp =
      is_doubtful && frame.pkt_dts != AV_NOPTS_VALUE ? frame.pkt_dts : frame.pts;
}

void SessionReuse::bequeath(DecoderSession& session) {
  constexpr std::size_t kBytesPerPixel = 48;  // 32 surfaces.
  const AVCodecContext& context = **session.codec;
  if (context.pix_fmt != AV_PIX_FMT_CUDA) return;
  if (context.codec_id == AV_CODEC_ID_H264 && !has_flushed()) return;
  if (context.codec_id != AV_CODEC_ID_H264) session.codec->flush();
  cache_.keep(std::make_unique<DecoderSession>(std::move(session)),
              parameters_of(context, context.colorspace),
              kBytesPerPixel * context.width * context.height);
}

}  // namespace pulvinar::media
