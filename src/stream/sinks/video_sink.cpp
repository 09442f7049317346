#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "core/log.h"
#include "media/locator.h"
#include "stream/jobs/names.h"
#include "stream/sinks/encoder_options.h"
#include "stream/sinks/sinks.h"

namespace pulvinar::stream {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kNvencPictures = 32;  // Up to 16 inputs, and as many references.

/// One stream's video, which may take several writers.
struct VideoOutput {
  std::string target;
  media::EncoderOptions options;
  PictureSlot picture;
  bool is_cropped;
  const DevicePool& devices;
  std::set<const devices::Device*> lost_gpus{};  ///< Their NVENC has failed this output.
};

media::Frame with_cropped_depth(const FrameContext& frame) {
  media::Frame decoded = frame.decoded;
  if (!decoded.deep) return decoded;
  const models::Crop& crop = frame.get(kCrop);
  const auto part = std::make_shared<DeepPicture>(crop.size);
  models::cut_out(*decoded.deep, crop.corner, *part);
  decoded.deep = part;
  return decoded;
}

/// If NVENC fails, the frames in it are gone. A file's video then starts again, and a live one goes
/// on in a new file or connection. A pipe can do neither.
class VideoSink final : public Sink {
 public:
  VideoSink(std::shared_ptr<VideoOutput> output, const SourceInfo& source, PictureFormat format)
      : output_(std::move(output)),
        locator_(media::locate_output(output_->target)),
        source_(source),
        format_(format),
        options_(output_->options) {
    options_.live = source.format.live || locator_.live;
    options_.stop = source.stop;
    if (!source.format.live) options_.reconnection.reset();  // A file waits, and loses nothing.
    open(output_->target, *source.placement.home);
  }

  void write(const FrameContext& frame) override {
    const auto& [picture, holder] = frame.get(output_->picture);
    const media::Frame decoded = output_->is_cropped ? with_cropped_depth(frame) : frame.decoded;
    while (true) {
      if (!writer_) open_next(holder->is_gpu() ? *holder : *source_.placement.home);
      try {
        return writer_->write(
            picture, decoded, holder->device.get(),
            options_.steered ? frame.get(kQuantiserOffsets).view() : ImageView<const float>());
      } catch (const media::EncoderLost& error) {
        close_after(error);
      }
    }
  }

  void finish(const media::PassthroughPackets& trailing) override {
    try {
      if (writer_) writer_->finish(trailing);
    } catch (const media::EncoderLost& error) {
      close_after(error);
    }
  }

  void commit() override {
    if (writer_) writer_->commit();
  }

 private:
  void open(const std::string& target, const LogicalDevice& device) {
    // For an encoder that the user has named, any of the run's GPUs will do.
    const bool is_named = options_.codec.ends_with("_nvenc");
    DeviceList gpus = is_named ? output_->devices.working() : DeviceList{};
    gpus.insert(gpus.begin(), &device);
    std::erase_if(gpus, [&](const LogicalDevice* each) {
      return !each->is_gpu() || output_->lost_gpus.contains(each->device.get());
    });
    // FFmpeg would choose a card of its own.
    if (gpus.empty() && is_named &&
        std::ranges::any_of(output_->devices.all(), &LogicalDevice::is_gpu)) {
      throw Error(fmt::format("no GPU is left for {}; leave --codec out", options_.codec));
    }
    options_.device = gpus.empty() ? nullptr : gpus.front()->device.get();
    writer_.emplace(target, source_.tracks, format_, options_);
  }

  void open_next(const LogicalDevice& device) {
    // If the stream is still on the GPU that has failed, this throws, and the engine moves it.
    device.device->make_queue()->finish();
    options_.overwrite = false;
    const bool is_file = locator_.kind == media::LocatorKind::file;
    const std::string target = is_file ? unused_name(output_->target) : output_->target;
    open(target, device);
    if (is_file) log::warning("{} goes on in {}", output_->target, target);
  }

  void close_after(const media::EncoderLost& error) {
    std::error_code missing;
    if (locator_.kind == media::LocatorKind::pipe || fs::is_other(output_->target, missing)) {
      throw Error(error.what());
    }
    output_->lost_gpus.insert(options_.device);
    if (!options_.live) throw SinkLost(error.what());
    log::warning("{} ends here: {}", locator_.display(), error.what());
    writer_->commit();
    writer_.reset();
  }

  std::shared_ptr<VideoOutput> output_;
  media::Locator locator_;
  const SourceInfo& source_;
  PictureFormat format_;
  media::EncoderOptions options_;
  std::optional<media::Writer> writer_;  ///< Empty from a loss until the next frame.
};

}  // namespace

std::optional<SinkDescriptor> video_sink(const SinkSetup& setup) {
  if (setup.job.video_output.empty()) return std::nullopt;
  const options::Settings& settings = setup.settings;
  media::EncoderOptions common = encoder_options(settings);
  // As with inputs: a lone address that does not answer is likely a mistake.
  common.reconnection = {
      .attempts = settings.reconnects,
      .at_start = settings.reconnects ? *settings.reconnects > 0
                                      : settings.inputs.size() > 1 || settings.is_service,
      .report = [&monitor = setup.monitor, stream = setup.job.stream](const std::string& cause) {
        monitor.update(stream, [&](StreamStatus& status) { status.output_error = cause; });
      }};
  const bool cropped = settings.product == options::Product::reframed;
  const PictureSlot picture = cropped ? kCroppedPicture : common.steered ? kPicture : kDrawing;

  const auto output = std::make_shared<VideoOutput>(
      VideoOutput{setup.job.video_output, common, picture, cropped, setup.devices});
  const auto open = [=, aspect = settings.aspect](const SourceInfo& source) {
    PictureFormat format = source.format.picture;
    if (cropped) format.size = models::crop_size(format.size, source.format.pixel_aspect, aspect);
    return std::make_unique<VideoSink>(output, source, format);
  };
  const auto open_as = [=](const SourceInfo& source, const std::string& name) {
    output->target = name;
    return open(source);
  };
  return SinkDescriptor{.name = "encode",
                        .reads = common.steered ? Slots{picture, kQuantiserOffsets}
                                 : cropped      ? Slots{picture, kCrop}
                                                : Slots{picture},
                        .gpu_pictures = common.codec.starts_with("lib") ? 0 : kNvencPictures,
                        .open = open,
                        .replace = replace_with_new_file(setup, setup.job.video_output, open_as)};
}

}  // namespace pulvinar::stream
