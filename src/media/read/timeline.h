#pragma once

#include <optional>
#include <vector>

namespace pulvinar::media {

/// Makes timestamps continuous where they restart, as in concatenated transport streams, and keeps
/// the tracks in sync across the splice. All times are in seconds.
class Splicer {
 public:
  struct Packet {
    std::size_t track = 0;
    bool is_video = false;
    bool is_key = false;
    double decode_time = 0;
    double show_time = 0;
    double duration = 0;
  };

  /// A step forward of over `longest_gap` is also a splice. Unless `joins_anywhere`, timestamps
  /// restart only at key frames.
  Splicer(double longest_gap, bool joins_anywhere)
      : longest_gap_(longest_gap), joins_anywhere_(joins_anywhere) {}

  /// What to add to the packet's times.
  double offset_for(const Packet& packet);

  /// The latest offset, for packets that are too sparse to judge or carry no time.
  [[nodiscard]] double offset() const { return offset_; }
  [[nodiscard]] int splices() const { return splices_; }

  /// When the last of the packets so far is over, offset included.
  [[nodiscard]] double end() const;

 private:
  struct Track {
    std::optional<double> last_decode_time;
    double end = 0;
    double offset = 0;
    int splices = 0;
  };

  [[nodiscard]] bool is_splice(const Track& track, const Packet& packet) const;

  double longest_gap_;
  bool joins_anywhere_;
  std::vector<Track> tracks_;
  double offset_ = 0;
  int splices_ = 0;
};

/// Gives decoded frames strictly rising times. Timestamps that rise are kept as they are.
class FrameClock {
 public:
  /// `interval` is the nominal time from frame to frame.
  explicit FrameClock(double interval) : interval_(interval) {}

  double next(std::optional<double> timestamp, double duration);

 private:
  double follow(double last, double timestamp);

  double interval_;
  std::optional<double> last_time_;
  std::optional<double> last_timestamp_;
  double last_duration_ = 0;
  double offset_ = 0;
  int repeats_ = 0;
};

}  // namespace pulvinar::media
