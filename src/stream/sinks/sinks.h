#pragma once

#include <optional>
#include <stop_token>
#include <vector>

#include "options/settings.h"
#include "stream/engine/sink.h"
#include "stream/jobs/job.h"
#include "stream/sinks/byte_sink.h"

namespace pulvinar::stream {

class MetadataWriter;
class MqttPublishers;
struct Reframing;

/// The files that several jobs write to. Null where a job has its own, or none.
struct SharedWriters {
  MetadataWriter* records = nullptr;
  MetadataWriter* events = nullptr;
};

/// What a stream's sinks are chosen by. Most references last only until they are described.
struct SinkSetup {
  const Job& job;
  const options::Settings& settings;
  const RecordFormat& record;
  const DevicePool& devices;  ///< The engine's, which outlives the sinks.
  Monitor& monitor;
  SharedWriters shared;
  MqttPublishers& publishers;
  std::shared_ptr<const Reframing> reframing{};  ///< Null for other products.

  /// For a sink that makes records.
  [[nodiscard]] auto record_format() const {
    return [format = record, name = job.name](const SourceInfo& source) {
      return source.format.live ? format.for_live(name) : format;
    };
  }

  /// For a sink that opens a file.
  [[nodiscard]] auto file_options() const {
    return [overwrite = settings.overwrite](const SourceInfo& source) {
      return SinkOptions{overwrite, source.format.live, source.stop};
    };
  }
};

/// Those of kinds.inc that the job asks for, in the order in which they get each frame.
std::vector<SinkDescriptor> describe_sinks(const SinkSetup& setup);

/// For SinkDescriptor::replace, if the stream is a service's and `target` is a file; else empty.
/// After a failure, such as a full disk, it tries `open` with a new name twice a minute.
decltype(SinkDescriptor::replace) replace_with_new_file(
    const SinkSetup& setup, const std::string& target,
    std::function<std::unique_ptr<Sink>(const SourceInfo&, const std::string& name)> open);

/// A sink that only calls `write`.
std::unique_ptr<Sink> function_sink(std::function<void(const FrameContext&)> write);

}  // namespace pulvinar::stream
