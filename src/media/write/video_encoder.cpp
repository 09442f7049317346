#include "media/write/video_encoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "core/error.h"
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

bool is_nvenc(const AVCodec& encoder) {
  return std::string_view(encoder.name).ends_with("_nvenc");
}

devices::Device* if_gpu(devices::Device* device) {
  return device != nullptr && !device->shares_host_memory() ? device : nullptr;
}

}  // namespace

VideoEncoder::VideoEncoder(const AVCodec& encoder, const AVOutputFormat* container,
                           const Tracks& tracks, const PictureFormat& format,
                           const EncoderOptions& options)
    : gpu_(is_nvenc(encoder) ? if_gpu(options.device) : nullptr),
      type_(choose_pixel_type(encoder, format)),
      context_(encoder, gpu_) {
  if (tracks.deep)
    type_ = {type_.size, tracks.deep->type.format, tracks.deep->type.matrix,
             tracks.deep->type.full_range};
  describe_pictures(*context_, type_, format, tracks);
  stored_time_base_ = context_->time_base = choose_time_base(encoder, container, tracks);
  context_->framerate = tracks.frame_rate;
  if (container != nullptr && (container->flags & AVFMT_GLOBALHEADER) != 0) {
    context_->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  }
  if (gpu_ != nullptr) nvenc_.emplace(*gpu_, type_).attach(*context_);
  open(options, tracks.deep);
  // Before FFmpeg 7.1, NVENC's decoding times go back by a tick for each B-frame, not by a frame.
  // AV1 reorders within its packets.
  if (is_nvenc(encoder)) {
    decode_times_.emplace(encoder.id == AV_CODEC_ID_AV1
                              ? 0
                              : std::max(context_->has_b_frames, context_->max_b_frames));
  }
}

void VideoEncoder::open(const EncoderOptions& options, const std::optional<DeepFormat>& deep) {
  const AVCodec& encoder = *context_->codec;
  if (std::string_view(encoder.name) == "libsvtav1") silence_svt();
  const auto settings = std::make_shared<Dictionary>();
  tune(*context_, options, *settings);
  if (options.steered) enable_roi(encoder, options, *settings);
  if (deep) state_light_levels(*deep, *settings);
  const auto [status, cause] = context_.call([&encoder, settings](AVCodecContext* context) {
    return avcodec_open2(context, &encoder, settings->address());
  });
  if (status >= 0) return;
  if (const std::string failure = nvenc_ ? nvenc_->gpu_failure() : ""; !failure.empty()) {
    throw DeviceError(failure);
  }
  const std::string message =
      fmt::format("{} cannot encode this {}x{} video: {}; choose another --codec", encoder.name,
                  type_.size.width, type_.size.height, cause);
  // nvenc.c gives these for a card without NVENC, and -1 if the driver's library does not load.
  if (status == AVERROR(ENOSYS) || status == AVERROR(ENOENT) || status == -1) {
    throw EncoderUnsupported(message);
  }
  throw Error(message);
}

FramePtr VideoEncoder::prepare(const devices::PictureBuffer& picture, devices::Device* device) {
  if (!nvenc_) return prepare_on_host(device ? download(picture.picture, *device) : picture);
  try {
    if (device == nullptr) return nvenc_->upload(context_, picture.picture);
    if (nvenc_->can_copy(picture.picture.format, *device)) return nvenc_->copy(context_, picture);
    return nvenc_->upload(context_, download(picture.picture, *device).picture);
  } catch (const DeviceError&) {
    if (nvenc_->gpu_failure().empty()) throw;  // It is the picture's GPU that has failed.
    lose_nvenc({});
  } catch (const Error& error) {
    lose_nvenc(error.what());
  }
}

FramePtr VideoEncoder::prepare_on_host(const devices::PictureBuffer& picture) {
  if (type_of(picture.picture.format) == type_) return share(picture);
  scaler_.convert(pixels_of(picture.picture), prepare_frame(*converted_, type_));
  FramePtr frame(allocated(av_frame_clone(converted_.get())));
  return context_->pix_fmt == AV_PIX_FMT_PAL8 ? quantise(std::move(frame)) : std::move(frame);
}

devices::PictureBuffer VideoEncoder::download(const Picture& picture, devices::Device& device) {
  std::unique_ptr<devices::Queue>& queue = downloaders_[&device];
  if (!queue) queue = device.make_queue();
  devices::PictureBuffer copy = devices::allocate_picture(device.staging(), picture.format);
  devices::copy_picture(*queue, copy.picture, picture);
  queue->finish();
  return copy;
}

/// A palette for each frame needs no second pass, and ordered dither does not crawl.
FramePtr VideoEncoder::quantise(FramePtr frame) {
  if (!palette_) {
    palette_.emplace(
        "split[a][b];[a]palettegen=stats_mode=single[p];"
        "[b][p]paletteuse=new=1:dither=bayer:bayer_scale=4",
        *frame);
  }
  frame->pts = last_pts_ + 1;
  palette_->push(frame.get());
  frame = palette_->pull();
  if (!frame) throw Error("cannot find a palette for the GIF; write another format");
  return frame;
}

/// A frame that would be stored at the time of the one before comes a tick later. That is settled
/// here, in presentation order, since the muxer sees packets in another.
std::int64_t VideoEncoder::next_pts(double time) const {
  const AVRational own = context_->time_base;
  const std::int64_t pts = std::max(last_pts_ + 1, to_ticks(time, own));
  const std::int64_t taken = av_rescale_q(last_pts_, own, stored_time_base_);
  if (last_pts_ < 0 || av_rescale_q(pts, own, stored_time_base_) > taken) return pts;
  return av_rescale_q_rnd(taken + 1, stored_time_base_, own, AV_ROUND_UP);
}

VideoEncoder::Packets VideoEncoder::encode(const devices::PictureBuffer& picture,
                                           devices::Device* device, double time, double duration,
                                           ImageView<const float> offsets) {
  return encode(prepare(picture, if_gpu(device)), time, duration, offsets);
}

VideoEncoder::Packets VideoEncoder::encode(const DeepPicture& picture, double time, double duration,
                                           ImageView<const float> offsets) {
  scaler_.convert(pixels_of(picture, type_), prepare_frame(*converted_, type_));
  return encode(FramePtr(allocated(av_frame_clone(converted_.get()))), time, duration, offsets);
}

VideoEncoder::Packets VideoEncoder::encode(FramePtr frame, double time, double duration,
                                           ImageView<const float> offsets) {
  frame->pts = last_pts_ = next_pts(time);
  durations_[last_pts_] = last_duration_ =
      std::max<std::int64_t>(1, to_ticks(duration, context_->time_base));
  if (decode_times_) decode_times_->add_frame(last_pts_, durations_[last_pts_]);
  frame->format = context_->pix_fmt;
  frame->quality = context_->global_quality;
  frame->sample_aspect_ratio = context_->sample_aspect_ratio;
  frame->color_range = context_->color_range;
  frame->colorspace = context_->colorspace;
  frame->color_primaries = context_->color_primaries;
  frame->color_trc = context_->color_trc;
  if (offsets.data != nullptr) attach_offsets(*frame, offsets);
  return send(std::move(frame));
}

VideoEncoder::Packets VideoEncoder::finish() {
  Packets packets = send(nullptr);
  if (!packets.empty()) reach_end(*packets.back());
  return packets;
}

/// MP4 takes a track's length from its decoding times. With B-frames those lag by some frames,
/// which at a variable rate may be far longer at the end than at the start.
void VideoEncoder::reach_end(AVPacket& last) const {
  if (!delay_ || last.dts == AV_NOPTS_VALUE) return;
  const std::int64_t end = last_pts_ + last_duration_ - *delay_;
  const std::int64_t interval = av_rescale_q(1, av_inv_q(context_->framerate), context_->time_base);
  if (end - last.dts - last.duration <= interval) return;
  last.dts = std::max(last.dts, last.pts - *delay_);
  last.duration = end - last.dts;
}

VideoEncoder::Packets VideoEncoder::send(FramePtr frame) {
  const auto packets = std::make_shared<Packets>();
  const auto send_and_receive =
      [packets, input = std::make_shared<FramePtr>(std::move(frame))](AVCodecContext* context) {
        int status = avcodec_send_frame(context, input->get());
        while (status >= 0) {
          PacketPtr packet = make_packet();
          status = avcodec_receive_packet(context, packet.get());
          if (status == AVERROR(EAGAIN) || status == AVERROR_EOF) return 0;
          if (status >= 0) packets->push_back(std::move(packet));
        }
        return status;
      };
  try {
    const auto [status, cause] = context_.call(send_and_receive);
    if (status < 0) throw Error("cannot encode a frame: " + cause);
  } catch (const Error& error) {
    if (nvenc_) lose_nvenc(error.what());
    throw;
  }
  for (const PacketPtr& packet : *packets) {
    if (const auto entry = durations_.extract(packet->pts)) packet->duration = entry.mapped();
    if (decode_times_) packet->dts = decode_times_->next();
    if (!delay_ && packet->dts != AV_NOPTS_VALUE) delay_ = packet->pts - packet->dts;
  }
  return std::move(*packets);
}

void VideoEncoder::lose_nvenc(const std::string& cause) {
  const std::string failure = nvenc_->gpu_failure();
  throw EncoderLost(fmt::format("NVENC on {} has stopped: {}", to_string(gpu_->id()),
                                failure.empty() ? cause : failure));
}

}  // namespace pulvinar::media
