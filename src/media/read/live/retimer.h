#pragma once

#include <chrono>
#include <optional>
#include <span>

#include "media/read/container.h"
#include "media/read/live/live_timeline.h"

namespace pulvinar::media {

struct ArrivedPacket {
  PacketPtr packet;
  std::chrono::steady_clock::time_point arrival;
  std::chrono::steady_clock::duration held_back{};  ///< As Frame has it. The Retimer sets it.
};

/// libav makes up timestamps for bare streams and JPEG pictures, most often at 25 frames a second.
bool has_clock(const Container& container);

/// Rewrites the timestamps of a live input's packets to those of a LiveTimeline.
class Retimer {
 public:
  /// Pictures that arrive closer together than this have been held up somewhere.
  static constexpr std::chrono::milliseconds kBurst{4};

  /// `first` are the input's first packets, which show its frame rate. It completes their
  /// timestamps, and each must still go through `retime`. `had_diverged` is as in
  /// LiveTimeline::Source.
  Retimer(const Container& container, AVStream& video, std::span<ArrivedPacket> first,
          bool had_diverged);

  [[nodiscard]] AVRational frame_rate() const { return frame_rate_; }

  /// Of the video packets, once they are retimed. The other tracks keep theirs.
  [[nodiscard]] AVRational time_base() const { return time_base_; }
  [[nodiscard]] int jumps() const { return timeline_.jumps(); }
  [[nodiscard]] bool has_diverged() const { return timeline_.has_diverged(); }

  /// False if the packet is to be left out.
  bool retime(ArrivedPacket& arrived);

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] std::int64_t timestamp_of(const AVPacket& packet) const;
  [[nodiscard]] AVRational measure_frame_rate(std::span<const ArrivedPacket> first) const;
  [[nodiscard]] std::chrono::microseconds frame_interval() const;
  [[nodiscard]] LiveTimeline::Source describe_source(bool had_diverged) const;
  void complete_first_timestamp(std::span<ArrivedPacket> first) const;
  void spread_first_burst(std::span<ArrivedPacket> first) const;
  void note_holding_back(ArrivedPacket& arrived);
  [[nodiscard]] LiveTimeline::Packet describe(const ArrivedPacket& arrived) const;

  const Container& container_;
  AVStream& video_;
  bool is_rtp_;
  bool has_clock_;
  Clock::time_point start_;
  AVRational time_base_;
  AVRational frame_rate_;
  LiveTimeline timeline_;
  std::optional<Clock::time_point> picture_arrival_;
};

}  // namespace pulvinar::media
