#include <cmath>
#include <utility>

#include "kernels/scale/resample_rule.h"
#include "stream/sinks/video_writer.h"

namespace pulvinar::stream {
namespace {

class VideoSink final : public Sink {
 public:
  VideoSink(VideoWriter writer, PictureSlot picture, bool is_steered)
      : writer_(std::move(writer)), picture_(picture), is_steered_(is_steered) {}

  void write(const FrameContext& frame) override {
    const Resident<devices::PictureBuffer>& picture = frame.get(picture_);
    media::Frame decoded = frame.decoded;
    if (decoded.deep && picture_ == kResizedPicture) {
      const auto resized = std::make_shared<DeepPicture>(picture.pixels.picture.format.size);
      kernels::cpu::resample(kernels::resampling(kernels::components_of(*decoded.deep),
                                                 kernels::components_of(*resized)));
      decoded.deep = resized;
    }
    writer_.write(picture, decoded,
                  is_steered_ ? frame.get(kQuantiserOffsets).view() : ImageView<const float>());
  }

  void finish(const media::PassthroughPackets& trailing) override { writer_.finish(trailing); }
  void commit() override { writer_.commit(); }

 private:
  VideoWriter writer_;
  PictureSlot picture_;
  bool is_steered_;
};

/// What shows a picture of `size` in the shape `aspect`. It is 1 if that is within a hundredth.
double pixel_aspect_for(Size size, double aspect) {
  constexpr double kUnnoticed = 0.01;
  const double exact = aspect * size.height / size.width;
  return std::abs(exact - 1) < kUnnoticed ? 1 : exact;
}

}  // namespace

std::optional<SinkDescriptor> video_sink(const SinkSetup& setup) {
  if (setup.job.video_output.empty() || setup.reframing) return std::nullopt;
  const bool is_steered = setup.settings.product == options::Product::encoded;
  const std::optional<Size> size = setup.settings.output_size;
  const PictureSlot picture = size ? kResizedPicture : is_steered ? kPicture : kDrawing;
  const auto open = [=](const std::shared_ptr<VideoOutput>& output, const SourceInfo& source) {
    PictureFormat format = source.format.picture;
    std::optional<double> pixel_aspect;
    if (size) {
      const Size own = std::exchange(format.size, *size);
      pixel_aspect =
          pixel_aspect_for(*size, source.format.pixel_aspect.value() * own.width / own.height);
    }
    return std::make_unique<VideoSink>(
        VideoWriter(output, source, source.tracks, format, pixel_aspect), picture, is_steered);
  };
  return describe_video(setup, is_steered ? Slots{picture, kQuantiserOffsets} : Slots{picture},
                        open);
}

}  // namespace pulvinar::stream
