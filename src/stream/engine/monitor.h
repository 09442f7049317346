#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "devices/picture_buffer.h"
#include "stream/engine/latency_histogram.h"

namespace pulvinar::stream {

enum class StreamState { opening, running, reconnecting, ended, failed };

std::string_view to_string(StreamState state);

struct StreamStatus {
  int stream = 0;  ///< As in its records.
  std::string name;
  StreamState state = StreamState::opening;
  bool live = false;         ///< A camera, a network stream or a paced file.
  std::string devices;       ///< Where it is analysed.
  std::string error;         ///< Why it is reconnecting, or has failed.
  std::string output_error;  ///< Why its output is reconnecting.
  std::int64_t frames_in = 0;
  std::int64_t frames_out = 0;
  std::int64_t dropped = 0;
  std::int64_t reconnects = 0;
  std::int64_t detector_inputs = 0;
  std::optional<std::int64_t> frames_expected;
  LatencyHistogram latency;  ///< From packet to record, if it is live.
};

/// Of the whole run.
struct Progress {
  std::size_t jobs = 0;
  std::size_t jobs_ended = 0;
  std::int64_t frames_out = 0;
  std::int64_t dropped = 0;
  std::optional<std::int64_t> frames_expected;  ///< Once the length of every job is known.
  std::optional<double> share_done;  ///< From 0 to 1, unless an open input has no known end.
};

struct StageTime {
  std::string stage;
  std::string device;
  std::int64_t frames = 0;
  double seconds = 0;
};

/// A stream's latest picture as the run's view shows it, in the host's memory.
struct Preview {
  devices::PictureBuffer picture;
  Ratio pixel_aspect;
  std::int64_t frame = 0;
};

/// What a run is doing, for a progress bar or a status page to poll. Thread safe, and no call waits
/// for the run. One monitor serves one run.
class Monitor {
 public:
  [[nodiscard]] Progress progress() const;

  /// The streams that are open, and the latest live ones that have ended.
  [[nodiscard]] std::vector<StreamStatus> streams() const;

  [[nodiscard]] std::vector<StageTime> stage_times() const;

  /// Each call has a few previews made in the seconds after it, so the first one finds none.
  std::optional<Preview> preview(int stream);

  // The rest is for the run itself.

  /// Adds to their number.
  void expect_jobs(std::size_t count);
  void open(int stream, std::string name, bool live = false);
  void close(int stream, StreamState state);

  /// Takes a closed stream off the list. Its number may then be opened again.
  void forget(int stream);

  /// Calls `change` on the status of a stream, if that is listed.
  template <class Change>
  void update(int stream, Change change) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = streams_.find(stream); found != streams_.end()) {
      change(found->second.status);
    }
  }

  /// A frame has been read, which may have pushed out an older one.
  void count_in(int stream, bool dropped_one);

  [[nodiscard]] StreamStatus status(int stream) const;
  void add_time(std::string_view stage, std::string_view device, int frames, double seconds);
  [[nodiscard]] bool wants_preview(int stream) const;
  void set_preview(int stream, Preview preview);

 private:
  struct Entry {
    StreamStatus status;
    bool open = true;
    std::optional<Preview> preview;
    int previews_unseen = 0;
    std::chrono::steady_clock::time_point preview_wanted_until;
  };

  mutable std::mutex mutex_;
  std::map<int, Entry> streams_;
  std::deque<int> ended_live_;
  Progress closed_;  ///< The sums over closed streams.
  std::vector<StageTime> stage_times_;
};

}  // namespace pulvinar::stream
