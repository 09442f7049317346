#include "watch/footage/recorder.h"

#include <utility>

namespace pulvinar::watch {

Recorder::Recorder(const std::string& camera, std::optional<RecordingSetup> recording,
                   std::optional<ClipSetup> clips, std::function<void(const std::string&)> report)
    : camera_(camera), outage_(camera + ": recording", std::move(report)) {
  if (recording) recording_.emplace(std::move(*recording), outage_);
  if (clips) cutter_.emplace(std::move(*clips));
}

media::PacketTap Recorder::tap() {
  if (!recording_ && !cutter_) return {};
  return std::bind_front(&Recorder::take, this);
}

void Recorder::take(media::CodedPacket packet) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 20;
  const bool is_full = queued_bytes_ > kMostBytes || worker_.backlog() > Worker::kMostTasks / 2;
  if (is_skipping_ && (is_full || packet.kind != media::CodedPacket::Kind::key_frame)) return;
  is_skipping_ = is_full;
  if (is_full) {
    outage_.note_failure("the disk is too slow");
    packet = {};  // Ends the files, so that none has a hole.
  }
  queued_bytes_ += packet.bytes;
  worker_.post([this, packet = std::move(packet)] {
    queued_bytes_ -= packet.bytes;
    if (recording_) {
      recording_->write(packet);
    } else {
      outage_.note_success();
    }
    if (cutter_) cutter_->write(packet);
  });
}

std::filesystem::path Recorder::hold_clip(const std::filesystem::path& folder,
                                          UtcClock::time_point time) {
  if (!cutter_) return {};
  const auto now = std::chrono::steady_clock::now();
  // An event is dated back to when it began, so it may be older than the latest.
  if (now >= shared_until_ || time < latest_event_) {
    const std::filesystem::path path = folder / store_file_name(camera_, time, ".mp4");
    if (std::exchange(latest_clip_, path) != path) {
      worker_.post([this, path, time] { cutter_->open(path, time); });
    }
    latest_event_ = time;
    shared_until_ = now + ClipCutter::kSharedFor;
  }
  worker_.post([this, path = latest_clip_] { cutter_->hold(path); });
  return latest_clip_;
}

void Recorder::release_clip(const std::filesystem::path& path) {
  if (cutter_) worker_.post([this, path] { cutter_->release(path); });
}

}  // namespace pulvinar::watch
