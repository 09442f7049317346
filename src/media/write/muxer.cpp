#include "media/write/muxer.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "media/libav/log_bridge.h"
#include "media/libav/network.h"
#include "media/text.h"
#include "media/write/publisher.h"

namespace pulvinar::media {
namespace {

constexpr std::chrono::seconds kGraceAfterStop{1};
constexpr int kMicrosecondsPerMillisecond = 1000;

}  // namespace

Muxer::Muxer(Locator target, const AVOutputFormat& container, const EncoderOptions& options)
    : target_(std::move(target)), options_(options), deadline_(options.stop, kGraceAfterStop) {
  if (target_.kind == LocatorKind::file) file_.emplace(target_.text, options.overwrite);
  if (target_.kind == LocatorKind::url) timeout_ = options.timeout;
  if (target_.kind == LocatorKind::pipe && isatty(STDOUT_FILENO) != 0) {
    throw UsageError("video cannot be written to a terminal; pipe it to a player, or name a file");
  }
  // To move the index to the front, libav opens the file again by this name.
  const std::string url = file_ ? "file:" + file_->path().string() : target_.url();
  AVFormatContext* context = nullptr;
  check(avformat_alloc_output_context2(&context, &container, nullptr, url.c_str()),
        "set up the output");
  format_.reset(context, avformat_free_context);
  if (target_.kind == LocatorKind::url) format_->interrupt_callback = deadline_.callback();
}

Muxer::~Muxer() {
  deadline_.allow_close();
  // These free their sockets and their inner muxers nowhere else.
  if (is_connected_ && is_among(container().name, "rtsp rtp_mpegts"))
    av_write_trailer(format_.get());
}

std::string Muxer::name() const {
  return target_.kind == LocatorKind::pipe ? "standard output" : target_.display();
}

AVStream& Muxer::add_stream() {
  last_dts_.push_back(AV_NOPTS_VALUE);
  return *allocated(avformat_new_stream(format_.get(), nullptr));
}

void Muxer::open_output(const LoggedErrors& errors) {
  if (target_.kind == LocatorKind::pipe || (file_ && file_->is_stream())) {
    pipe_.emplace(file_ ? file_->descriptor() : STDOUT_FILENO, PipeIo::Direction::out, deadline_);
    format_->pb = pipe_->context();
    return;
  }
  if ((container().flags & AVFMT_NOFILE) != 0) return;
  Dictionary settings;
  if (!file_) settings.set("protocol_whitelist", kNetworkProtocols);
  if (target_.text.starts_with("udp:")) settings.set("pkt_size", 7 * 188);  // Whole TS packets.
  if (target_.text.starts_with("srt:")) settings.set("linger", 1);  // Or closing drops the end.
  AVIOContext* io = nullptr;
  const auto open = [&](AVDictionary** options) {
    return avio_open2(&io, format_->url, AVIO_FLAG_WRITE, &format_->interrupt_callback, options);
  };
  check_connected(file_ ? open(settings.address())
                        : open_checked(format_->url, options_.tls, settings.address(), open),
                  errors);
  io_.reset(io);
  format_->pb = io;
}

void Muxer::set_container_options(Dictionary& settings) const {
  settings.set("rtsp_transport", "tcp");
  if (!is_streaming()) return settings.set("movflags", "faststart");
  // MP4 in fragments needs no index at its end.
  settings.set("movflags", "empty_moov+frag_keyframe+default_base_moof");
  settings.set("frag_duration", 500 * kMicrosecondsPerMillisecond);
  if (!options_.live) return;
  settings.set("flush_packets", 1);
  settings.set("max_interleave_delta", 100 * kMicrosecondsPerMillisecond);
  settings.set("cluster_time_limit", file_ && !file_->is_stream() ? 500 : 0);
}

void Muxer::start() {
  if (target_.kind == LocatorKind::url && options_.reconnection) {
    publisher_ = std::make_unique<Publisher>(target_, *format_, options_);
    return;
  }
  deadline_.start(timeout_);
  const LoggedErrors errors;
  open_output(errors);
  Dictionary settings;
  set_container_options(settings);
  check_connected(check_rtsps_server(format_->url, options_.tls, format_->interrupt_callback,
                                     settings.address()),
                  errors);
  const int status = avformat_write_header(format_.get(), settings.address());
  if (status == -1 || status == AVERROR(EINVAL) || status == AVERROR_INVALIDDATA) {
    throw Error(
        fmt::format("cannot write {}: {}; try a .mkv file", name(), errors.explain(status)));
  }
  check_connected(status, errors);
  is_connected_ = true;
  if (format_->pb != nullptr) header_bytes_ = avio_tell(format_->pb);
}

/// Keeps decoding times strictly rising, as rounding to the container's time base can make two
/// equal. When a picture is shown never changes here.
bool Muxer::order(AVPacket& packet, const AVStream& stream) {
  std::int64_t& last = last_dts_[stream.index];
  if (packet.dts == AV_NOPTS_VALUE) packet.dts = packet.pts;
  if (last != AV_NOPTS_VALUE && packet.dts <= last) {
    if (stream.codecpar->codec_type == AVMEDIA_TYPE_AUDIO && packet.dts < last) return false;
    packet.dts = last + 1;
  }
  if (packet.pts < packet.dts && stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO) {
    throw Error(fmt::format(
        "the encoder's frame times for {} are out of order; choose another --codec", name()));
  }
  packet.pts = std::max(packet.pts, packet.dts);
  last = packet.dts;
  return true;
}

void Muxer::write(AVPacket& packet, AVRational time_base, const AVStream& stream) {
  av_packet_rescale_ts(&packet, time_base, stream.time_base);
  packet.stream_index = stream.index;
  packet.pos = -1;
  if (!order(packet, stream)) return;
  if (publisher_) return publisher_->send(packet);
  deadline_.renew();
  const int status = av_interleaved_write_frame(format_.get(), &packet);
  const bool is_video = stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO;
  const bool refused =
      status == AVERROR_INVALIDDATA || status == AVERROR_PATCHWELCOME || status == AVERROR(EINVAL);
  check_written(refused && !is_video ? 0 : status);
  // For VP8 and VP9, libav would hold all the sound until the next picture.
  constexpr int kMostWithoutVideo = 4096;
  since_video_ = is_video ? 0 : since_video_ + 1;
  if (since_video_ > 0 && since_video_ % kMostWithoutVideo == 0) {
    check_written(av_interleaved_write_frame(format_.get(), nullptr));
  }
  if (options_.named_once_playable && avio_tell(format_->pb) == header_bytes_) return;
  if (options_.live && is_video && !std::exchange(published_, true)) commit();
}

void Muxer::finish() {
  if (publisher_) return publisher_->finish();
  is_connected_ = false;
  deadline_.renew();
  check_written(av_write_trailer(format_.get()));
  format_->pb = nullptr;
  AVIOContext* io = io_.release();
  check_written(avio_closep(&io));
}

void Muxer::commit() {
  if (file_) file_->commit();
}

void Muxer::check_connected(int status, const LoggedErrors& errors) const {
  if (status >= 0 || status == AVERROR_EXIT || target_.kind != LocatorKind::url)
    return check_written(status);
  throw Error(fmt::format("cannot write to {}: {}", name(),
                          explain_connection(format_->url, status, errors)));
}

void Muxer::check_written(int status) const {
  if (format_->pb != nullptr && format_->pb->error < 0) status = format_->pb->error;
  if (status >= 0) return;
  if (status == AVERROR_EXIT) {
    throw Error(fmt::format("{} stopped taking video; check the program that receives it", name()));
  }
  if (target_.kind == LocatorKind::url) {
    throw Error(fmt::format("cannot write to {}: {}; check the address, the login and the server",
                            name(), describe(status)));
  }
  constexpr int kLargestErrno = 200;
  if (-status < kLargestErrno && status != AVERROR(EINVAL)) throw_write_error(name(), -status);
  throw Error(fmt::format("cannot write {}: {}; try a .mkv file", name(), describe(status)));
}

}  // namespace pulvinar::media
