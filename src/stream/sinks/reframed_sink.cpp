#include <filesystem>
#include <utility>
#include <vector>

#include "core/log.h"
#include "models/reframe/composition.h"
#include "operators/device_context.h"
#include "stream/engine/workload.h"
#include "stream/sinks/encoder_options.h"
#include "stream/sinks/video_writer.h"
#include "stream/sources/reader_options.h"
#include "stream/stages/reframe_stages.h"

namespace pulvinar::stream {
namespace {

/// Draws pictures as their framings say, and encodes them.
class ReframedWriter {
 public:
  struct Options {
    std::shared_ptr<const Reframing> reframing;
    std::optional<Size> size;
    bool is_preview;
  };

  /// `holder` is where the pictures will be. For a preview or deep pictures, that is the host.
  ReframedWriter(const std::shared_ptr<VideoOutput>& output, const SourceInfo& source,
                 std::shared_ptr<const media::Tracks> tracks, PictureFormat format,
                 const LogicalDevice& holder, const Options& options)
      : holder_(holder),
        queue_(holder.device->make_queue()),
        context_(*queue_),
        geometry_(options.reframing->geometry(source.format)),
        is_preview_(options.is_preview),
        format_{is_preview_ ? format.size : options.size.value_or(geometry_.crop), format.layout,
                format.matrix, format.full_range},
        writer_(output, source, std::move(tracks), format_,
                options.size && !is_preview_ ? std::optional(1.0) : std::nullopt) {}

  void write(const Picture& picture, media::Frame decoded, const models::Framing& framing) {
    const auto drawn = devices::allocate_picture(holder_.device->memory(), format_);
    draw<std::uint8_t>(picture, framing, drawn.picture);
    queue_->finish();
    if (decoded.deep) {
      const auto deep = std::make_shared<DeepPicture>(format_.size);
      draw<std::uint16_t>(*decoded.deep, framing, *deep);
      decoded.deep = deep;
    }
    writer_.write({drawn, &holder_}, decoded);
  }

  [[nodiscard]] VideoWriter& video() { return writer_; }

 private:
  template <class Sample, class Pixels>
  void draw(const Pixels& source, const models::Framing& framing, const Pixels& target) {
    const auto from = kernels::components_of(source);
    const auto to = kernels::components_of(target);
    if (is_preview_) return models::preview(from, framing, to);
    const auto space = context_.take<Sample>(models::kBackdropSize, models::kBackdropPlanes);
    for (const auto& step : models::composition(from, framing, geometry_, to, space.data())) {
      if constexpr (sizeof(Sample) == 1) {
        context_.resample(step);
      } else {
        kernels::cpu::resample(step);
      }
    }
  }

  const LogicalDevice& holder_;
  std::unique_ptr<devices::Queue> queue_;
  operators::DeviceContext context_;
  models::CropGeometry geometry_;
  bool is_preview_;
  PictureFormat format_;
  VideoWriter writer_;
};

/// Takes the pictures that have waited with their frames.
class HeldPicturesSink final : public Sink {
 public:
  HeldPicturesSink(const std::shared_ptr<VideoOutput>& output, const SourceInfo& source,
                   const ReframedWriter::Options& options)
      : writer_(output, source, source.tracks, source.format.picture, output->devices.host(),
                options) {}

  void write(const FrameContext& frame) override {
    writer_.write(frame.get(kHeldPicture).pixels.picture, frame.decoded, frame.get(kFraming));
  }
  void finish(const media::PassthroughPackets& trailing) override {
    writer_.video().finish(trailing);
  }
  void commit() override { writer_.video().commit(); }

 private:
  ReframedWriter writer_;
};

/// Takes pictures and sound from a reader of its own. Frames are matched by their times, since two
/// decoders may make different ones of damage.
class SecondReadingSink final : public Sink {
 public:
  SecondReadingSink(const std::shared_ptr<VideoOutput>& output, const SourceInfo& source,
                    const ReframedWriter::Options& options, media::Reader reader)
      : output_(output),
        stop_(source.stop),
        reader_(std::move(reader)),
        next_(reader_.read()),
        writer_(output, source, reader_.tracks(), reader_.info().format,
                output->devices.find(reader_.info().device), options) {}

  void write(const FrameContext& frame) override {
    constexpr double kRounding = 1e-6;
    framing_ = frame.get(kFraming);
    while (next_ && next_->time <= frame.time() + kRounding) write_next();
  }

  void finish(const media::PassthroughPackets& /*trailing*/) override {
    while (next_ && !stop_.stop_requested()) write_next();
    writer_.video().finish(next_ ? media::PassthroughPackets{} : reader_.trailing_passthrough());
  }

  void commit() override { writer_.video().commit(); }

 private:
  void write_next() {
    try {
      writer_.write(next_->buffer.picture, *next_, framing_);
      next_ = reader_.read();
    } catch (const DeviceError& error) {
      if (reader_.info().device == nullptr) throw;
      output_->lost_gpus.insert(reader_.info().device);
      throw SinkLost(error.what());
    }
  }

  std::shared_ptr<VideoOutput> output_;
  std::stop_token stop_;
  media::Reader reader_;
  std::optional<media::Frame> next_;
  ReframedWriter writer_;
  models::Framing framing_;
};

/// It uses NVDEC where the first reading does. If that GPU fails, the video must start again, which
/// only a plain file can.
media::Reader open_second_reading(const std::string& input, media::ReaderOptions options,
                                  VideoOutput& output, const SourceInfo& source) {
  std::error_code missing;
  const bool can_restart = media::locate_output(output.target).kind == media::LocatorKind::file &&
                           !std::filesystem::is_other(output.target, missing);
  const LogicalDevice& holder = *source.placement.pictures;
  if (can_restart && holder.is_gpu() && !output.lost_gpus.contains(holder.device.get())) {
    options.device = holder.device.get();
    try {
      return media::Reader(input, options);
    } catch (const DeviceError& error) {
      log::debug("{}", error.what());
      options.device = nullptr;
    }
  }
  return media::Reader(input, options);
}

}  // namespace

std::optional<SinkDescriptor> reframed_sink(const SinkSetup& setup) {
  if (setup.job.video_output.empty() || !setup.reframing) return std::nullopt;
  const ReframedWriter::Options options{setup.reframing, setup.settings.output_size,
                                        setup.settings.preview};
  if (!setup.reframing->reads_twice) {
    return describe_video(setup, {kHeldPicture, kFraming},
                          [=](const auto& output, const auto& source) {
                            return std::make_unique<HeldPicturesSink>(output, source, options);
                          });
  }
  media::ReaderOptions reading = file_reader_options(setup.settings);
  reading.passthrough = true;
  reading.keep_depth = keeps_depth(setup.settings);
  if (options.is_preview) reading.decoder = media::DecoderChoice::software;
  SinkDescriptor sink = describe_video(
      setup, {kFraming}, [=, input = setup.job.input](const auto& output, const auto& source) {
        return std::make_unique<SecondReadingSink>(
            output, source, options, open_second_reading(input, reading, *output, source));
      });
  sink.gpu_bytes = [encoder_bytes = sink.gpu_bytes](const StreamFormat& format) {
    return encoder_bytes(format) + nvdec_bytes(format);
  };
  sink.replace = nullptr;  // Another would start from the input's first frame.
  return sink;
}

}  // namespace pulvinar::stream
