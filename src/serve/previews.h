#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "media/jpeg.h"
#include "stream/engine/monitor.h"

namespace pulvinar::serve {

struct Thumbnail {
  std::string jpeg;
  std::int64_t frame = 0;
};

/// The shape in which a picture is shown, with square pixels and at most 640 of them a side.
Size thumbnail_size(Size size, Ratio pixel_aspect);

/// Keeps a JPEG of each stream that someone watches. One thread encodes them in turn and rests in
/// between, so their cost is bounded whatever the number of streams and viewers.
class Previews {
 public:
  explicit Previews(stream::Monitor& monitor);

  /// Never waits. It is null for the first moments of watching, and for a stream that is not there.
  std::shared_ptr<const Thumbnail> latest(int stream);

 private:
  using Clock = std::chrono::steady_clock;

  struct Watch {
    Clock::time_point until;
    std::shared_ptr<const Thumbnail> thumbnail;
    // Once the watch has begun, only the thread uses these.
    std::optional<std::int64_t> seen_frame;
    media::JpegEncoder encoder;
  };

  void work(const std::stop_token& stop);
  void refresh(int stream, Watch& watch);

  stream::Monitor& monitor_;
  std::mutex mutex_;
  std::condition_variable_any alarm_;
  std::map<int, Watch> watches_;
  std::jthread thread_;
};

}  // namespace pulvinar::serve
