#pragma once

#include <memory>
#include <utility>

#include "stream/sources/lane.h"
#include "stream/sources/source.h"

namespace pulvinar::stream {

/// A file or a pipe, read from start to end. It waits for room, and never drops a frame.
class SequentialSource final : public Source {
 public:
  /// `lane` is open.
  SequentialSource(const Attempt& attempt, std::unique_ptr<Lane> lane)
      : Source(lane->connect(Pace::steady)), stop_(attempt.run.stop), lane_(std::move(lane)) {}

  void start() override {
    lane_->start([&lane = *lane_] { lane.feed_to_end(); });
  }

  std::optional<Item> next() override { return lane_->feed().take(stop_); }
  media::PassthroughPackets trailing_passthrough() override {
    return lane_->trailing_passthrough();
  }
  media::Damage damage() override { return lane_->damage(); }

 private:
  std::stop_token stop_;
  std::unique_ptr<Lane> lane_;
};

}  // namespace pulvinar::stream
