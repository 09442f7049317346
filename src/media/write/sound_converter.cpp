extern "C" {
#include <libavutil/audio_fifo.h>
#include <libswresample/swresample.h>
}

#include <algorithm>
#include <optional>

#include "core/error.h"
#include "media/libav/compat.h"
#include "media/text.h"
#include "media/write/passthrough_writer.h"

namespace pulvinar::media {
namespace {

constexpr int kBitsPerChannel = 80'000;
constexpr int kUsualFrameSamples = 1024;
constexpr double kDriftSeconds = 0.03;    // Sound further from its timestamps is put back in step.
constexpr double kLongestSilence = 10.0;  // A longer gap stays a gap.

int choose_rate(const AVCodec& encoder, int wanted) {
  constexpr int kHighest = 48'000;
  const auto rates = compat::sample_rates(encoder);
  const bool offered = rates.empty() || std::ranges::find(rates, wanted) != rates.end();
  return offered && wanted <= kHighest ? wanted : kHighest;
}

/// Browsers play only the common layouts.
int choose_channels(const AVCodec& encoder, int wanted) {
  const bool surround = is_among(avcodec_get_name(encoder.id), "aac opus");
  return surround && wanted >= 5 && wanted <= 8 ? 6 : std::min(wanted, 2);
}

CodecPtr open_sound_encoder(const AVCodec& codec, const AVCodecParameters& source,
                            const Muxer& muxer) {
  CodecPtr encoder(allocated(avcodec_alloc_context3(&codec)));
  av_channel_layout_default(&encoder->ch_layout,
                            choose_channels(codec, source.ch_layout.nb_channels));
  encoder->sample_rate = choose_rate(codec, source.sample_rate);
  encoder->sample_fmt = compat::sample_formats(codec).front();
  encoder->time_base = {1, encoder->sample_rate};
  encoder->bit_rate = std::int64_t{kBitsPerChannel} * encoder->ch_layout.nb_channels;
  if ((muxer.container().flags & AVFMT_GLOBALHEADER) != 0) {
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  }
  check(avcodec_open2(encoder.get(), &codec, nullptr), "convert it");
  return encoder;
}

/// decoder -> resampler -> queue of samples -> encoder. Damaged packets become silence.
class SoundConverter final : public PassthroughWriter {
 public:
  SoundConverter(const PassthroughTrack& track, const AVCodec& encoder, Muxer& muxer)
      : muxer_(muxer),
        decoder_(open_passthrough_decoder(track)),
        encoder_(open_sound_encoder(encoder, *track.parameters, muxer)),
        resampler_(allocated(swr_alloc())),
        queue_(allocated(av_audio_fifo_alloc(encoder_->sample_fmt, channels(), 1)),
               av_audio_fifo_free),
        stream_(add_passthrough_stream(track, muxer)) {
    check(avcodec_parameters_from_context(stream_.codecpar, encoder_.get()), "convert sound");
    stream_.time_base = encoder_->time_base;
  }

  void write(AVPacket& packet) override {
    if (packet.size > 0) decode(&packet);
  }

  bool change_to(const PassthroughTrack& track) override {
    if (!track.is_sound()) return false;
    CodecPtr next;
    try {
      next = open_passthrough_decoder(track);
    } catch (const Error&) {
      return false;
    }
    decode(nullptr);
    next->pkt_timebase = decoder_->pkt_timebase;
    decoder_ = std::move(next);
    return true;
  }

  void finish() override {
    decode(nullptr);
    if (const int left = av_audio_fifo_size(queue_.get()); left > 0) encode_queued(left);
    encode(nullptr);
  }

 private:
  [[nodiscard]] int channels() const { return encoder_->ch_layout.nb_channels; }

  /// With no samples, it is left for the resampler to size.
  [[nodiscard]] FramePtr make_samples(int count) const {
    FramePtr frame = make_frame();
    frame->format = encoder_->sample_fmt;
    frame->sample_rate = encoder_->sample_rate;
    frame->nb_samples = count;
    check(av_channel_layout_copy(&frame->ch_layout, &encoder_->ch_layout), "convert sound");
    if (count > 0) check(av_frame_get_buffer(frame.get(), 0), "convert sound");
    return frame;
  }

  void decode(const AVPacket* packet) {
    if (avcodec_send_packet(decoder_.get(), packet) < 0) return;
    const int frame_samples = encoder_->frame_size > 0 ? encoder_->frame_size : kUsualFrameSamples;
    for (const FramePtr frame = make_frame();
         avcodec_receive_frame(decoder_.get(), frame.get()) >= 0;) {
      const FramePtr samples = resample(*frame);
      if (samples && keep_in_step(frame->best_effort_timestamp)) enqueue(*samples);
      while (av_audio_fifo_size(queue_.get()) >= frame_samples) encode_queued(frame_samples);
    }
  }

  FramePtr resample(AVFrame& frame) {
    if (frame.ch_layout.order == AV_CHANNEL_ORDER_UNSPEC) {
      av_channel_layout_default(&frame.ch_layout, frame.ch_layout.nb_channels);
    }
    for (int attempt = 0; attempt < 2; ++attempt) {
      FramePtr samples = make_samples(0);
      if (swr_convert_frame(resampler_.get(), samples.get(), &frame) >= 0) return samples;
      resampler_.reset(allocated(swr_alloc()));  // The input's format has changed.
    }
    return nullptr;
  }

  /// Fills a gap before this timestamp. False if its samples overlap those that are queued.
  bool keep_in_step(std::int64_t timestamp) {
    if (timestamp == AV_NOPTS_VALUE) return true;
    const std::int64_t due = av_rescale_q(timestamp, decoder_->pkt_timebase, encoder_->time_base);
    if (!queue_start_) queue_start_ = due;
    const std::int64_t gap = due - *queue_start_ - av_audio_fifo_size(queue_.get());
    const double seconds = to_seconds(gap, encoder_->time_base);
    if (seconds > kLongestSilence) {
      *queue_start_ += gap;
    } else if (seconds > kDriftSeconds) {
      const FramePtr silence = make_samples(static_cast<int>(gap));
      av_samples_set_silence(silence->extended_data, 0, silence->nb_samples, channels(),
                             encoder_->sample_fmt);
      enqueue(*silence);
    }
    return seconds > -kDriftSeconds;
  }

  void enqueue(const AVFrame& samples) {
    if (samples.nb_samples == 0) return;
    check(av_audio_fifo_write(queue_.get(), reinterpret_cast<void**>(samples.extended_data),
                              samples.nb_samples),
          "convert sound");
  }

  void encode_queued(int count) {
    const FramePtr frame = make_samples(count);
    av_audio_fifo_read(queue_.get(), reinterpret_cast<void**>(frame->extended_data), count);
    frame->pts = queue_start_.value_or(0);
    queue_start_ = frame->pts + count;
    encode(frame.get());
  }

  void encode(const AVFrame* frame) {
    if (avcodec_send_frame(encoder_.get(), frame) < 0) return;  // Samples that are not numbers.
    for (const PacketPtr packet = make_packet();
         avcodec_receive_packet(encoder_.get(), packet.get()) >= 0;) {
      muxer_.write(*packet, encoder_->time_base, stream_);
    }
  }

  Muxer& muxer_;
  CodecPtr decoder_;
  CodecPtr encoder_;
  Handle<SwrContext, swr_free> resampler_;
  std::shared_ptr<AVAudioFifo> queue_;
  std::optional<std::int64_t> queue_start_;  ///< The time of its first sample.
  AVStream& stream_;
};

}  // namespace

std::unique_ptr<PassthroughWriter> make_sound_converter(const PassthroughTrack& track,
                                                        const AVCodec& encoder, Muxer& muxer) {
  return std::make_unique<SoundConverter>(track, encoder, muxer);
}

}  // namespace pulvinar::media
