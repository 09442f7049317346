#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>

struct AVPacket;

namespace pulvinar::media {

/// What a run of packets is coded with. A new connection, or a new size, has a new one.
struct CodedTracks;

/// A packet of video or sound, as its input sent it.
struct CodedPacket {
  enum class Kind { key_frame, frame, sound, end };

  Kind kind = Kind::end;  ///< `end` closes a connection, and has no other field.
  std::shared_ptr<const CodedTracks> tracks{};
  std::shared_ptr<const AVPacket> data{};
  std::size_t sound_track = 0;
  std::size_t bytes = 0;
  double time = 0;  ///< When it is shown, in seconds on its connection's clock.
  std::chrono::system_clock::time_point utc{};  ///< When it was read.
};

/// Gets each packet from the first key frame on, whether or not it is decoded. It is called on the
/// thread that reads the socket, so it must not wait.
using PacketTap = std::function<void(CodedPacket)>;

}  // namespace pulvinar::media
