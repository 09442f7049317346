#pragma once

#include <deque>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "watch/config/names.h"
#include "watch/footage/clip_converter.h"
#include "watch/footage/footage_file.h"
#include "watch/storage/outage.h"

namespace pulvinar::watch {

/// Times are in seconds.
struct ClipSetup {
  Archive& archive;
  ClipConverter& converter;
  std::string camera;
  double before = 5;
  double after = 2;
  double length = 60;
  double delay = 0;  ///< By which an event is known only after it began.
};

/// Keeps a camera's latest packets, and writes clips that begin among them. One thread at a time
/// may use it.
class ClipCutter {
 public:
  /// Events that begin within this time of a clip's first event may share the clip.
  static constexpr std::chrono::seconds kSharedFor{2};

  explicit ClipCutter(ClipSetup setup);
  ClipCutter(const ClipCutter&) = delete;
  ClipCutter& operator=(const ClipCutter&) = delete;
  ~ClipCutter();

  void write(const media::CodedPacket& packet);

  /// Starts a clip for an event that began at `time`. It goes on until each hold is released.
  void open(const std::filesystem::path& path, UtcClock::time_point time);
  void hold(const std::filesystem::path& path);
  void release(const std::filesystem::path& path);

 private:
  /// From one key frame to the next.
  using PictureGroup = std::vector<media::CodedPacket>;

  struct Clip {
    std::filesystem::path path;
    UtcClock::time_point earliest_end;
    UtcClock::time_point latest_end;
    int holds = 0;
    std::unique_ptr<FootageFile> file{};  ///< Null until its first key frame.
    bool is_closed = false;
  };

  void remember(const media::CodedPacket& packet);
  void append(Clip& clip, const media::CodedPacket& packet);
  void close(Clip& clip);

  ClipSetup setup_;
  Outage outage_;
  std::deque<PictureGroup> groups_;  ///< Of one connection and format.
  std::size_t bytes_ = 0;
  bool has_ended_ = false;    ///< That connection.
  UtcClock::time_point now_;  ///< When the latest packet came.
  std::list<Clip> clips_;
};

}  // namespace pulvinar::watch
