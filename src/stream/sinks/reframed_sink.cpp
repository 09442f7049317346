#include <utility>

#include "models/reframe/composition.h"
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

  ReframedWriter(const std::shared_ptr<VideoOutput>& output, const SourceInfo& source,
                 std::shared_ptr<const media::Tracks> tracks, PictureFormat format,
                 const Options& options)
      : host_(output->devices.host()),
        geometry_(options.reframing->geometry(source.format)),
        is_preview_(options.is_preview),
        format_{is_preview_ ? format.size : options.size.value_or(geometry_.crop), format.layout,
                format.matrix, format.full_range},
        writer_(output, source, std::move(tracks), format_,
                options.size && !is_preview_ ? std::optional(1.0) : std::nullopt) {}

  void write(const Picture& picture, media::Frame decoded, const models::Framing& framing) {
    const auto drawn = devices::allocate_picture(host_.device->memory(), format_);
    draw(picture, framing, drawn.picture);
    if (decoded.deep) {
      const auto deep = std::make_shared<DeepPicture>(format_.size);
      draw(*decoded.deep, framing, *deep);
      decoded.deep = deep;
    }
    writer_.write({drawn, &host_}, decoded);
  }

  [[nodiscard]] VideoWriter& video() { return writer_; }

 private:
  template <class Pixels>
  void draw(const Pixels& source, const models::Framing& framing, const Pixels& target) const {
    const auto from = kernels::components_of(source);
    const auto to = kernels::components_of(target);
    is_preview_ ? models::preview(from, framing, to)
                : models::compose(from, framing, geometry_, to);
  }

  const LogicalDevice& host_;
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
      : writer_(output, source, source.tracks, source.format.picture, options) {}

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
      : stop_(source.stop),
        reader_(std::move(reader)),
        next_(reader_.read()),
        writer_(output, source, reader_.tracks(), reader_.info().format, options) {}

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
    writer_.write(next_->buffer.picture, *next_, framing_);
    next_ = reader_.read();
  }

  std::stop_token stop_;
  media::Reader reader_;
  std::optional<media::Frame> next_;
  ReframedWriter writer_;
  models::Framing framing_;
};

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
  SinkDescriptor sink = describe_video(
      setup, {kFraming}, [=, input = setup.job.input](const auto& output, const auto& source) {
        return std::make_unique<SecondReadingSink>(output, source, options,
                                                   media::Reader(input, reading));
      });
  sink.replace = nullptr;  // Another would start from the input's first frame.
  return sink;
}

}  // namespace pulvinar::stream
