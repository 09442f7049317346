#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "media/locator.h"
#include "media/writer.h"
#include "stream/sinks/sinks.h"

namespace pulvinar::stream {

/// One stream's video, which may take several writers.
struct VideoOutput {
  std::string target;
  media::EncoderOptions options;
  const DevicePool& devices;
  std::set<const devices::Device*> lost_gpus{};  ///< Their NVENC has failed this output.
};

/// What the sinks of video write with. If NVENC fails, the frames in it are gone. A file's video
/// then starts again, and a live one goes on in a new file or connection. A pipe can do neither.
class VideoWriter {
 public:
  /// Pictures are shown with `pixel_aspect`, or else with that of the tracks.
  VideoWriter(std::shared_ptr<VideoOutput> output, const SourceInfo& source,
              std::shared_ptr<const media::Tracks> tracks, PictureFormat format,
              std::optional<double> pixel_aspect);

  /// These three are as a Sink's.
  void write(const Resident<devices::PictureBuffer>& picture, const media::Frame& decoded,
             ImageView<const float> offsets = {});
  void finish(const media::PassthroughPackets& trailing);
  void commit();

 private:
  void open(const std::string& target, const LogicalDevice& device);
  void open_next(const LogicalDevice& device);
  void close_after(const media::EncoderLost& error);

  std::shared_ptr<VideoOutput> output_;
  media::Locator locator_;
  const SourceInfo& source_;
  std::shared_ptr<const media::Tracks> tracks_;
  PictureFormat format_;
  media::EncoderOptions options_;
  std::optional<media::Writer> writer_;  ///< Empty from a loss until the next frame.
};

using OpenVideoSink =
    std::function<std::unique_ptr<Sink>(std::shared_ptr<VideoOutput>, const SourceInfo&)>;

/// That of the job's video output.
SinkDescriptor describe_video(const SinkSetup& setup, Slots reads, const OpenVideoSink& open);

}  // namespace pulvinar::stream
