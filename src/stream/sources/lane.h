#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <thread>

#include "stream/placement/balancer.h"
#include "stream/sources/decoder.h"
#include "stream/sources/feed.h"

namespace pulvinar::stream {

/// How far a lane may run ahead of the outputs.
enum class Pace {
  steady,  ///< Enough to keep the stages busy.
  ahead,   ///< Whole segments, while those before them are written.
  live,    ///< Hardly at all: it drops frames instead.
};

/// A decoder, the thread that drives it, and the feed that its frames go to.
class Lane {
 public:
  Lane(const Attempt& attempt, const Site& site);

  /// At whichever of the attempt's units is least loaded.
  explicit Lane(const Attempt& attempt);

  /// Stops the thread.
  ~Lane();

  [[nodiscard]] const Site& site() const { return site_; }
  [[nodiscard]] Decoder& decoder() { return *decoder_; }
  [[nodiscard]] Feed& feed() { return *feed_; }

  /// Requested when the run is stopped, or the lane destroyed.
  [[nodiscard]] std::stop_token stop() const { return stop_.get_token(); }

  /// Opens the input, or opens it again.
  void open(media::ReaderOptions options);

  /// Closes the input, and keeps its count of damage.
  void close();

  /// Moves to another unit, if the input's size and rate make that a better one.
  void rebalance(const media::ReaderOptions& options);

  /// Makes the feed, once the input is open, and returns what the outputs must know.
  SourceInfo connect(Pace pace);

  /// Runs `body` on the lane's thread.
  void start(std::function<void()> body);

  /// Feeds all that the decoder gives as one run, which ends in any failure. Returns whether it
  /// came to its end.
  bool feed_to_end();

  /// Stops the thread, and waits for it.
  void halt();

  /// Waits for the thread to end.
  media::PassthroughPackets trailing_passthrough();

  /// Stops the thread.
  media::Damage damage();

 private:
  const Attempt& attempt_;
  std::optional<Balancer::Share> share_;
  Site site_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> follow_run_{attempt_.run.stop,
                                                        [this] { stop_.request_stop(); }};
  std::optional<Size> analysis_size_;  ///< Stays, whatever a camera sends when it is back.
  std::optional<Decoder> decoder_;
  std::int64_t earlier_errors_ = 0;
  std::optional<Feed> feed_;
  std::thread thread_;
};

/// Whether opening `input` again gives the same frames, or a live input's next ones. A pipe's are
/// gone.
bool can_reopen(const std::string& input);

}  // namespace pulvinar::stream
