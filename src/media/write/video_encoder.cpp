#include "media/write/video_encoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "core/error.h"
#include "media/libav/cuda_context.h"
#include "media/libav/log_bridge.h"
#include "media/write/encoder_input.h"
#include "media/write/roi.h"
#include "media/write/tuning.h"

namespace pulvinar::media {
namespace {

/// Wraps the picture's pixels in an AVFrame that keeps them alive.
FramePtr share(const devices::PictureBuffer& picture) {
  using Owner = std::shared_ptr<void>;
  const Pixels pixels = pixels_of(picture.picture);
  FramePtr frame = make_frame();
  frame->width = pixels.type.size.width;
  frame->height = pixels.type.size.height;
  frame->format = pixels.type.format;
  std::ranges::copy(pixels.planes, frame->data);
  std::ranges::copy(pixels.strides, frame->linesize);
  if (!picture.owner) return frame;  // libav then makes a copy.
  frame->buf[0] = allocated(av_buffer_create(
      pixels.planes[0], 0, [](void* owner, std::uint8_t*) { delete static_cast<Owner*>(owner); },
      new Owner(picture.owner), AV_BUFFER_FLAG_READONLY));
  return frame;
}

/// SVT-AV1 prints a banner to standard error, and only the environment can stop it.
void silence_svt() {
  static std::once_flag once;
  std::call_once(once, [] { setenv("SVT_LOG", "0", 0); });  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace

VideoEncoder::VideoEncoder(const AVCodec& encoder, const AVOutputFormat* container,
                           const Tracks& tracks, const PictureFormat& format,
                           const EncoderOptions& options)
    : context_(allocated(avcodec_alloc_context3(&encoder))),
      type_(choose_pixel_type(encoder, format)) {
  const std::string_view name = encoder.name;
  describe_pictures(*context_, type_, format, tracks);
  context_->time_base = choose_time_base(encoder, container, tracks);
  context_->framerate = tracks.frame_rate;
  if (container != nullptr && (container->flags & AVFMT_GLOBALHEADER) != 0) {
    context_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  }
  if (name.ends_with("_nvenc") && options.device && !options.device->shares_host_memory()) {
    gpu_queue_ = options.device->make_queue();
    context_->hw_device_ctx = share_gpu(*gpu_queue_).release();
  }
  if (name == "libsvtav1") silence_svt();

  Dictionary settings;
  tune(*context_, options, settings);
  if (options.steered) enable_roi(encoder, options, settings);
  const LoggedErrors errors;
  if (const int status = avcodec_open2(context_.get(), &encoder, settings.address()); status < 0) {
    throw Error(fmt::format("{} cannot encode this {}x{} video: {}; choose another --codec", name,
                            type_.size.width, type_.size.height, errors.explain(status)));
  }
  // Before FFmpeg 7.1, NVENC's decoding times go back by a tick for each B-frame, not by a frame.
  if (name.ends_with("_nvenc")) {
    decode_times_.emplace(std::max(context_->has_b_frames, context_->max_b_frames));
  }
}

FramePtr VideoEncoder::prepare(const devices::PictureBuffer& picture) {
  if (type_of(picture.picture.format) == type_) return share(picture);
  scaler_.convert(pixels_of(picture.picture), prepare_frame(*converted_, type_));
  FramePtr frame(allocated(av_frame_clone(converted_.get())));
  return context_->pix_fmt == AV_PIX_FMT_PAL8 ? quantise(std::move(frame)) : std::move(frame);
}

/// A palette for each frame needs no second pass, and ordered dither does not crawl.
FramePtr VideoEncoder::quantise(FramePtr frame) {
  if (!palette_) {
    palette_.emplace(
        "split[a][b];[a]palettegen=stats_mode=single[p];"
        "[b][p]paletteuse=new=1:dither=bayer:bayer_scale=4",
        *frame);
  }
  frame->pts = last_pts_;
  palette_->push(frame.get());
  frame = palette_->pull();
  if (!frame) throw Error("cannot find a palette for the GIF; write another format");
  return frame;
}

void VideoEncoder::send(const devices::PictureBuffer& picture, double time, double duration,
                        ImageView<const float> offsets) {
  last_pts_ = std::max(last_pts_ + 1, to_ticks(time, context_->time_base));
  durations_[last_pts_] = std::max<std::int64_t>(1, to_ticks(duration, context_->time_base));
  if (decode_times_) decode_times_->add_frame(last_pts_, durations_[last_pts_]);
  const FramePtr frame = prepare(picture);
  frame->pts = last_pts_;
  frame->format = context_->pix_fmt;
  frame->quality = context_->global_quality;
  frame->sample_aspect_ratio = context_->sample_aspect_ratio;
  frame->color_range = context_->color_range;
  frame->colorspace = context_->colorspace;
  frame->color_primaries = context_->color_primaries;
  frame->color_trc = context_->color_trc;
  if (offsets.data != nullptr) attach_offsets(*frame, offsets);
  check(avcodec_send_frame(context_.get(), frame.get()), "encode a frame");
}

void VideoEncoder::finish() {
  check(avcodec_send_frame(context_.get(), nullptr), "finish encoding");
}

PacketPtr VideoEncoder::receive() {
  PacketPtr packet = make_packet();
  const int status = avcodec_receive_packet(context_.get(), packet.get());
  if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return nullptr;
  check(status, "encode a frame");
  if (const auto entry = durations_.extract(packet->pts)) packet->duration = entry.mapped();
  if (decode_times_) packet->dts = decode_times_->next();
  return packet;
}

}  // namespace pulvinar::media
