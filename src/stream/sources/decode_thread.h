#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <thread>

#include "stream/engine/engine.h"
#include "stream/engine/frame_router.h"
#include "stream/sources/input.h"

namespace pulvinar::stream {

/// The options for reading the input, on the host.
media::ReaderOptions reader_options(const InputSpec& input, const Attempt& attempt);

/// A decoder, the thread that drives it, and the feed that its frames go to.
class DecodeThread {
 public:
  DecodeThread(const InputSpec& input, const Attempt& attempt, Placement placement);

  /// On whichever of the attempt's devices is least loaded.
  DecodeThread(const InputSpec& input, const Attempt& attempt);

  ~DecodeThread();

  [[nodiscard]] const Placement& placement() const { return placement_; }
  [[nodiscard]] media::Reader& reader() { return *reader_; }
  [[nodiscard]] const media::VideoInfo& video() const { return reader_->info(); }
  [[nodiscard]] Feed& feed() { return *feed_; }

  /// Requested when the stream is stopped, or this is halted.
  [[nodiscard]] std::stop_token stop() const { return stop_.get_token(); }

  /// Opens the input, or opens it again. It decodes on the home device if it can.
  void open(media::ReaderOptions options);

  /// Closes the input, and keeps its count of damage.
  void close();

  /// Moves to another device, if the input's size and rate make that a better one.
  void rebalance(const media::ReaderOptions& options);

  /// Adds the feed, once the input is open.
  SourceInfo connect(Pace pace);

  /// Runs `body` on the thread.
  void start(std::function<void()> body);

  /// The next frame, ready for the feed; null at the end. After an earlier attempt, it skips what
  /// that has finished, but for a lead-in.
  std::shared_ptr<FrameTask> read();

  /// Feeds all that is left, and ends the run with any failure. Returns whether it came to the end.
  bool feed_to_end();

  /// Stops the thread, and waits for it.
  void halt();

  /// Halts it first.
  media::Damage finish();

  /// Those after the last frame, if `read` has come to that.
  [[nodiscard]] const media::PassthroughPackets& trailing() const { return trailing_; }

 private:
  [[nodiscard]] Size analysis_size() const;

  const InputSpec& input_;
  const Attempt& attempt_;
  std::optional<Balancer::Share> share_;
  Placement placement_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> follow_stream_{attempt_.stop,
                                                           [this] { stop_.request_stop(); }};
  std::optional<media::Reader> reader_;
  std::optional<StageClock> clock_;
  std::int64_t earlier_errors_ = 0;
  bool at_end_ = false;
  media::PassthroughPackets trailing_;
  Feed* feed_ = nullptr;
  std::thread thread_;
};

}  // namespace pulvinar::stream
