#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/error.h"
#include "stream/engine/source.h"

namespace pulvinar::stream {

/// From a sink's `write` or `finish`: frames that it had taken were lost with a device. It is
/// opened anew, and the input is read again from its start. The other sinks skip the frames that
/// they have.
class SinkLost : public Error {
 public:
  using Error::Error;
};

/// Takes one stream's finished frames, in order, on that stream's own thread. It may block: a file
/// then waits, and a live input drops frames. Unless it is committed, it leaves nothing half done.
class Sink {
 public:
  virtual ~Sink() = default;

  /// After a DeviceError it has written nothing, and gets the frame again.
  virtual void write(const FrameContext& frame) = 0;

  /// Completes the output. `trailing` are the packets that follow the last frame.
  virtual void finish(const media::PassthroughPackets& /*trailing*/) {}

  /// Gives the output its final name. All of a stream's sinks finish before any commits.
  virtual void commit() {}
};

struct SinkDescriptor {
  std::string name;  ///< In metrics and traces.
  Slots reads;       ///< Where their stages have left them.

  /// If set, it gets only the frames for which this says so, and the stages that serve it alone
  /// skip the others. It is asked as each frame is read, on any thread.
  std::function<bool()> wants_frame{};

  /// Roughly what it keeps on the stream's GPU, as NVENC does.
  std::function<std::size_t(const StreamFormat&)> gpu_bytes{};

  /// Its argument outlives the sink, and has the placement of the latest attempt.
  std::function<std::unique_ptr<Sink>(const SourceInfo&)> open;

  /// Without this, an Error from `write` fails the stream. With it, the sink is closed with what it
  /// has, and this is asked for another before each frame, until it gives one or throws.
  std::function<std::unique_ptr<Sink>(const SourceInfo&, const Error&)> replace{};
};

}  // namespace pulvinar::stream
