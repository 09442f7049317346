#pragma once

#include <exception>
#include <memory>
#include <optional>

#include "stream/sources/lane.h"
#include "stream/sources/source.h"
#include "stream/sources/timing.h"

namespace pulvinar::stream {

/// Makes `options` take up a live input again, with a first frame at `time`.
void carry_on(media::ReaderOptions& options, double time);

/// Opens a live input in `lane`. If that fails, it tries again as often as the settings allow, and
/// for no longer than the run's duration.
void open_patiently(const Attempt& attempt, Lane& lane, media::ReaderOptions options);

/// A camera, a network stream or a paced file. Reading never waits for the stages after it: the
/// oldest frames are dropped instead. A connection that ends is made again.
class LiveSource final : public Source {
 public:
  /// `lane` is open.
  LiveSource(const Attempt& attempt, std::unique_ptr<Lane> lane);

  ~LiveSource() override { lane_->halt(); }

  void start() override;
  std::optional<Item> next() override { return lane_->feed().take(attempt_.run.stop); }
  media::PassthroughPackets trailing_passthrough() override {
    return lane_->trailing_passthrough();
  }
  media::Damage damage() override { return lane_->damage(); }

 private:
  void work();
  void read_connection();
  bool reconnect(std::exception_ptr failure);
  [[nodiscard]] double time_now() const;

  const Attempt& attempt_;
  Backoff backoff_;
  struct {
    double time = 0;
    double duration = 0;
    Clock::time_point seen = Clock::now();
  } latest_frame_;
  std::unique_ptr<Lane> lane_;
};

}  // namespace pulvinar::stream
