#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>

#include "watch/footage/clip_cutter.h"
#include "watch/footage/recording.h"

namespace pulvinar::watch {

/// Takes one camera's packets to its recording and its clips, on a thread of its own. If the disk
/// falls far behind, packets are lost, with a warning. Destruction completes the files.
class Recorder {
 public:
  /// `report` is told why recording has stopped, and nothing when it goes on.
  Recorder(const std::string& camera, std::optional<RecordingSetup> recording,
           std::optional<ClipSetup> clips, std::function<void(const std::string&)> report);

  /// For one connection at a time. Empty if nothing is recorded.
  media::PacketTap tap();

  // These two are for one thread at a time.

  /// The clip for an event that began at `time`: a new one below `folder`, or one that has only
  /// just started. It goes on until it is released. Empty if no clips are made.
  std::filesystem::path hold_clip(const std::filesystem::path& folder, UtcClock::time_point time);
  void release_clip(const std::filesystem::path& path);

 private:
  void take(media::CodedPacket packet);

  std::string camera_;
  Outage outage_;
  std::optional<Recording> recording_;
  std::optional<ClipCutter> cutter_;

  std::atomic<std::size_t> queued_bytes_ = 0;
  bool is_skipping_ = false;

  std::filesystem::path latest_clip_;
  UtcClock::time_point latest_event_;
  std::chrono::steady_clock::time_point shared_until_;

  Worker worker_;
};

}  // namespace pulvinar::watch
