#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "stream/engine/frame_task.h"

namespace pulvinar::stream {

/// One stream's open sinks.
class SinkSet {
 public:
  /// Opens them all.
  SinkSet(const Schedule& schedule, SourceInfo source, Observers observers, int stream);

  /// After a DeviceError, the same frame goes only to the sinks that have not had it.
  void write(const FrameTask& task);

  /// Finishes every output, and only then gives each its name.
  void commit(const media::PassthroughPackets& trailing);

 private:
  struct Entry {
    const SinkDescriptor* descriptor;
    Demand demand;
    StageClock clock;
    std::unique_ptr<Sink> sink;    ///< Null while it waits for its replacement...
    std::optional<Error> error{};  ///< ...after this.
  };

  void write_to(Entry& entry, const FrameContext& frame);

  SourceInfo source_;
  std::vector<Entry> entries_;
  std::size_t next_ = 0;
  double time_ = 0;  ///< Of the frame that the sinks before `next_` have had.
};

}  // namespace pulvinar::stream
