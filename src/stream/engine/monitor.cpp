#include "stream/engine/monitor.h"

#include <algorithm>
#include <array>

#include "core/limits.h"

namespace pulvinar::stream {

using Clock = std::chrono::steady_clock;

std::string_view to_string(StreamState state) {
  constexpr std::array kNames{"opening", "running", "reconnecting", "ended", "failed"};
  return kNames.at(static_cast<std::size_t>(state));
}

Progress Monitor::progress() const {
  const std::scoped_lock lock(mutex_);
  Progress progress = closed_;
  std::size_t measured = closed_.jobs_ended;
  std::int64_t expected = closed_.frames_out + closed_.dropped;
  auto jobs_done = static_cast<double>(closed_.jobs_ended);
  bool endless = false;
  for (const auto& [stream, entry] : streams_) {
    if (!entry.open) continue;
    const StreamStatus& status = entry.status;
    progress.frames_out += status.frames_out;
    progress.dropped += status.dropped;
    if (status.frames_expected) {
      const std::int64_t passed = status.frames_out + status.dropped;
      const auto length = std::max<std::int64_t>({*status.frames_expected, passed, 1});
      ++measured;
      expected += length;
      jobs_done += static_cast<double>(passed) / static_cast<double>(length);
    } else if (status.state != StreamState::opening) {
      endless = true;
    }
  }
  if (progress.jobs == 0) return progress;
  if (!endless) progress.share_done = jobs_done / static_cast<double>(progress.jobs);
  if (measured == progress.jobs && expected > 0) {
    progress.frames_expected = expected;
    progress.share_done =
        static_cast<double>(progress.frames_out + progress.dropped) / static_cast<double>(expected);
  }
  return progress;
}

std::vector<StreamStatus> Monitor::streams() const {
  const std::scoped_lock lock(mutex_);
  std::vector<StreamStatus> all;
  all.reserve(streams_.size());
  for (const auto& [stream, entry] : streams_) all.push_back(entry.status);
  return all;
}

std::vector<StageTime> Monitor::stage_times() const {
  const std::scoped_lock lock(mutex_);
  return stage_times_;
}

std::optional<Preview> Monitor::preview(int stream) {
  const std::scoped_lock lock(mutex_);
  const auto found = streams_.find(stream);
  if (found == streams_.end()) return std::nullopt;
  found->second.preview_wanted_until = Clock::now() + std::chrono::seconds(3);
  found->second.previews_unseen = 0;
  return found->second.preview;
}

void Monitor::expect_jobs(std::size_t count) {
  const std::scoped_lock lock(mutex_);
  closed_.jobs += count;
}

void Monitor::open(int stream, std::string name, bool live) {
  const std::scoped_lock lock(mutex_);
  StreamStatus& status = streams_[stream].status;
  status.stream = stream;
  status.name = std::move(name);
  status.live = live;
}

void Monitor::close(int stream, StreamState state) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = streams_.at(stream);
  entry.open = false;
  entry.preview.reset();
  entry.status.state = state;
  ++closed_.jobs_ended;
  closed_.frames_out += entry.status.frames_out;
  closed_.dropped += entry.status.dropped;
  if (!entry.status.live) {
    streams_.erase(stream);
    return;
  }
  ended_live_.push_back(stream);
  if (ended_live_.size() <= limits::kLiveInputs) return;
  streams_.erase(ended_live_.front());
  ended_live_.pop_front();
}

void Monitor::forget(int stream) {
  const std::scoped_lock lock(mutex_);
  if (std::erase(ended_live_, stream) > 0) streams_.erase(stream);
}

void Monitor::count_in(int stream, bool dropped_one) {
  update(stream, [&](StreamStatus& status) {
    ++status.frames_in;
    if (dropped_one) ++status.dropped;
  });
}

StreamStatus Monitor::status(int stream) const {
  const std::scoped_lock lock(mutex_);
  return streams_.at(stream).status;
}

void Monitor::add_time(std::string_view stage, std::string_view device, int frames,
                       double seconds) {
  const std::scoped_lock lock(mutex_);
  auto entry = std::ranges::find_if(stage_times_, [&](const StageTime& time) {
    return time.stage == stage && time.device == device;
  });
  if (entry == stage_times_.end()) {
    entry = stage_times_.insert(entry, {std::string(stage), std::string(device)});
  }
  entry->frames += frames;
  entry->seconds += seconds;
}

bool Monitor::wants_preview(int stream) const {
  constexpr int kMostUnseen = 2;  // With one, a viewer who keeps up would miss every other turn.
  const std::scoped_lock lock(mutex_);
  const auto found = streams_.find(stream);
  return found != streams_.end() && found->second.previews_unseen < kMostUnseen &&
         Clock::now() < found->second.preview_wanted_until;
}

void Monitor::set_preview(int stream, Preview preview) {
  const std::scoped_lock lock(mutex_);
  Entry& entry = streams_.at(stream);
  entry.preview = std::move(preview);
  ++entry.previews_unseen;
}

}  // namespace pulvinar::stream
