#include "stream/sinks/video_writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "core/log.h"
#include "media/codecs.h"
#include "stream/jobs/names.h"
#include "stream/sinks/encoder_options.h"

namespace pulvinar::stream {
namespace {

/// The first that has NVENC, or else the first. Asking starts a card, so only one of each model is
/// asked, and none if all are alike.
const LogicalDevice& choose_encoder_gpu(const DeviceList& gpus) {
  std::set<std::string> models;
  for (const LogicalDevice* gpu : gpus) models.insert(gpu->device->name());
  if (models.size() == 1) return *gpus.front();
  for (const LogicalDevice* gpu : gpus) {
    if (models.erase(gpu->device->name()) > 0 && media::nvenc_problem(*gpu->device).empty()) {
      return *gpu;
    }
  }
  return *gpus.front();
}

}  // namespace

VideoWriter::VideoWriter(std::shared_ptr<VideoOutput> output, const SourceInfo& source,
                         std::shared_ptr<const media::Tracks> tracks, PictureFormat format,
                         std::optional<double> pixel_aspect)
    : output_(std::move(output)),
      locator_(media::locate_output(output_->target)),
      source_(source),
      tracks_(std::move(tracks)),
      format_(format),
      options_(output_->options) {
  options_.live = source.format.live || locator_.live;
  options_.stop = source.stop;
  options_.pixel_aspect = pixel_aspect;
  if (!source.format.live) options_.reconnection.reset();  // A file waits, and loses nothing.
  open(output_->target, *source.placement.home);
}

void VideoWriter::write(const Resident<devices::PictureBuffer>& picture,
                        const media::Frame& decoded, ImageView<const float> offsets) {
  const auto& [pixels, holder] = picture;
  while (true) {
    if (!writer_) open_next(holder->is_gpu() ? *holder : *source_.placement.home);
    try {
      return writer_->write(pixels, decoded, holder->device.get(), offsets);
    } catch (const media::EncoderLost& error) {
      close_after(error);
    }
  }
}

void VideoWriter::finish(const media::PassthroughPackets& trailing) {
  try {
    if (writer_) writer_->finish(trailing);
  } catch (const media::EncoderLost& error) {
    close_after(error);
  }
}

void VideoWriter::commit() {
  if (writer_) writer_->commit();
}

void VideoWriter::open(const std::string& target, const LogicalDevice& device) {
  const bool is_named = options_.codec.ends_with("_nvenc");
  const bool may_borrow = is_named || (device.is_gpu() && media::tries_nvenc(target, options_));
  DeviceList gpus = may_borrow ? output_->devices.working() : DeviceList{};
  gpus.insert(gpus.begin(), &device);
  std::erase_if(gpus, [&](const LogicalDevice* each) {
    return !each->is_gpu() || output_->lost_gpus.contains(each->device.get());
  });
  // FFmpeg would choose a card of its own.
  if (gpus.empty() && is_named &&
      std::ranges::any_of(output_->devices.all(), &LogicalDevice::is_gpu)) {
    throw Error(fmt::format("no GPU is left for {}; leave --codec out", options_.codec));
  }
  options_.device = gpus.empty() ? nullptr : choose_encoder_gpu(gpus).device.get();
  writer_.emplace(target, tracks_, format_, options_);
}

void VideoWriter::open_next(const LogicalDevice& device) {
  // If the stream is still on the GPU that has failed, this throws, and the engine moves it.
  device.device->make_queue()->finish();
  options_.overwrite = false;
  const bool is_file = locator_.kind == media::LocatorKind::file;
  const std::string target = is_file ? unused_name(output_->target) : output_->target;
  open(target, device);
  if (is_file) log::warning("{} goes on in {}", output_->target, target);
}

void VideoWriter::close_after(const media::EncoderLost& error) {
  std::error_code missing;
  if (locator_.kind == media::LocatorKind::pipe ||
      std::filesystem::is_other(output_->target, missing)) {
    throw Error(error.what());
  }
  output_->lost_gpus.insert(options_.device);
  if (!options_.live) throw SinkLost(error.what());
  log::warning("{} ends here: {}", locator_.display(), error.what());
  writer_->commit();
  writer_.reset();
}

SinkDescriptor describe_video(const SinkSetup& setup, Slots reads, const OpenVideoSink& open) {
  constexpr std::size_t kNvencPictures = 32;  // Up to 16 inputs, and as many references.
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
  const auto output =
      std::make_shared<VideoOutput>(VideoOutput{setup.job.video_output, common, setup.devices});
  const auto open_as = [=](const SourceInfo& source, const std::string& name) {
    output->target = name;
    return open(output, source);
  };
  const auto gpu_bytes = [size = settings.output_size,
                          in_software = common.codec.starts_with("lib")](StreamFormat format) {
    format.picture.size = size.value_or(format.picture.size);
    return in_software ? 0 : kNvencPictures * picture_bytes(format.picture);
  };
  return {.name = "encode",
          .reads = std::move(reads),
          .gpu_bytes = gpu_bytes,
          .open = [=](const SourceInfo& source) { return open(output, source); },
          .replace = replace_with_new_file(setup, setup.job.video_output, open_as)};
}

}  // namespace pulvinar::stream
