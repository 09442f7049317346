#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "media/libav/packet_queue.h"
#include "media/read/live/retimer.h"
#include "media/read/packet_tee.h"

namespace pulvinar::media {

/// Reads a live input on a thread of its own, so that its socket never waits for the decoder and
/// each packet's arrival is known. It also watches that the packets give pictures.
///
///   container -> Retimer -> PacketQueue -> next()
///                        -> PacketTee
class Receiver {
 public:
  using Clock = std::chrono::steady_clock;

  /// It first reads a few pictures, to measure their rate. From then on, only the thread may use
  /// the container's streams. `wanted` are those that go with the video.
  Receiver(Container& container, AVStream& video, TracksByStream wanted,
           const ReaderOptions& options);
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  ~Receiver();

  /// A copy of the video track as it began, with the time base of the packets.
  [[nodiscard]] AVStream& video() const { return *copy_->streams[0]; }
  [[nodiscard]] AVRational frame_rate() const { return retimer_->frame_rate(); }
  [[nodiscard]] Clock::duration longest_wait() const { return longest_wait_; }
  [[nodiscard]] Damage damage() const;

  /// Waits for a packet. At the end, or once stopped, it has no video. Throws Error after the last
  /// packet of a broken connection, and NoPictureError if packets have long given no picture.
  QueuedPacket next();

  /// For each video packet in turn: false while the decoder has nothing to start from.
  bool is_decodable(const AVPacket& packet);

  /// Makes `next` end there, whatever the input does.
  void give_up_at(Clock::time_point end) { end_ = end; }
  [[nodiscard]] bool gave_up() const { return gave_up_; }

  /// The packets so far have given a picture.
  void note_picture();

 private:
  std::optional<ArrivedPacket> read();
  std::vector<ArrivedPacket> read_first();
  void copy_video();
  void enqueue(ArrivedPacket arrived);
  void receive();
  void watch_pictures(const QueuedPacket& packet);

  Container& container_;
  AVStream& video_;
  TracksByStream wanted_;
  Clock::duration longest_wait_;
  Clock::duration open_timeout_;
  Clock::duration read_timeout_;
  std::shared_ptr<std::atomic<bool>> tracks_diverged_;
  std::optional<Retimer> retimer_;
  std::unique_ptr<AVFormatContext, void (*)(AVFormatContext*)> copy_;

  // The thread's.
  std::optional<PacketTee> tee_;
  std::optional<Clock::time_point> latest_key_;
  Clock::duration key_interval_{};

  // The decoder's.
  std::optional<Clock::time_point> fruitless_since_;  ///< The first arrival after a picture.
  bool has_picture_ = false;
  bool has_key_ = false;  ///< Since then.
  bool can_decode_ = false;
  int refresh_starts_ = 0;
  Clock::time_point end_ = Clock::time_point::max();
  bool gave_up_ = false;

  mutable std::mutex mutex_;
  std::condition_variable ready_;
  PacketQueue queue_;
  Damage damage_;
  bool ended_ = false;
  std::exception_ptr failure_;

  std::thread thread_;
};

}  // namespace pulvinar::media
