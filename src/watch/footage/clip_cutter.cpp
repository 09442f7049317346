#include "watch/footage/clip_cutter.h"

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "stream/engine/stage_clock.h"

namespace pulvinar::watch {

using stream::to_duration;

ClipCutter::ClipCutter(ClipSetup setup)
    : setup_(std::move(setup)), outage_(setup_.camera + ": saving clips") {}

ClipCutter::~ClipCutter() {
  write({});
}

void ClipCutter::write(const media::CodedPacket& packet) {
  remember(packet);
  for (Clip& clip : clips_) {
    const auto end =
        clip.holds > 0 ? clip.latest_end : std::min(clip.earliest_end, clip.latest_end);
    if (has_ended_ || packet.utc > end) close(clip);
    append(clip, packet);
  }
  std::erase_if(clips_, [](const Clip& clip) { return clip.is_closed; });
}

void ClipCutter::remember(const media::CodedPacket& packet) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 20;
  constexpr double kLatencySeconds = 2;
  using enum media::CodedPacket::Kind;
  // The packets stay after the end, since the analysis may still find an event in them.
  const bool is_new_connection = std::exchange(has_ended_, packet.kind == end);
  if (has_ended_) return;
  now_ = packet.utc;
  if (is_new_connection || (!groups_.empty() && groups_[0][0].tracks != packet.tracks)) {
    groups_.clear();
    bytes_ = 0;
  }
  if (packet.kind == key_frame) groups_.emplace_back();
  if (groups_.empty()) return;
  groups_.back().push_back(packet);
  bytes_ += packet.bytes;

  const auto needed_from = now_ - to_duration(setup_.before + setup_.delay + kLatencySeconds);
  while (bytes_ > kMostBytes || (groups_.size() > 1 && groups_[1][0].utc <= needed_from)) {
    for (const media::CodedPacket& old : groups_.front()) bytes_ -= old.bytes;
    groups_.pop_front();
  }
}

void ClipCutter::open(const std::filesystem::path& path, UtcClock::time_point time) {
  // The second covers the time that an event takes to get here.
  Clip& clip = clips_.emplace_back(Clip{.path = path,
                                        .earliest_end = now_ + kSharedFor + std::chrono::seconds(1),
                                        .latest_end = time + to_duration(setup_.length)});
  auto group = groups_.begin();
  while (groups_.end() - group > 1 && group[1][0].utc <= time - to_duration(setup_.before)) ++group;
  for (; group != groups_.end(); ++group) {
    for (const media::CodedPacket& packet : *group) append(clip, packet);
  }
  if (has_ended_) write({});
}

void ClipCutter::hold(const std::filesystem::path& path) {
  const auto clip = std::ranges::find(clips_, path, &Clip::path);
  if (clip != clips_.end()) ++clip->holds;
}

void ClipCutter::release(const std::filesystem::path& path) {
  const auto clip = std::ranges::find(clips_, path, &Clip::path);
  if (clip == clips_.end()) return;
  --clip->holds;
  clip->earliest_end = std::max(clip->earliest_end, now_ + to_duration(setup_.after));
}

void ClipCutter::append(Clip& clip, const media::CodedPacket& packet) try {
  if (clip.file && !clip.file->packets.takes(packet)) close(clip);
  if (clip.is_closed) return;
  if (!clip.file && packet.kind == media::CodedPacket::Kind::key_frame) {
    const auto path =
        media::plays_in_browsers(*packet.tracks) ? clip.path : unconverted_name(clip.path);
    clip.file = std::make_unique<FootageFile>(setup_.archive, path, setup_.camera, packet);
  }
  if (clip.file) clip.file->packets.write(packet);
} catch (const Error& error) {
  outage_.note_failure(error.what());
  close(clip);
}

void ClipCutter::close(Clip& clip) {
  clip.is_closed = true;
  if (!clip.file) return;
  outage_.attempt([&] { clip.file->packets.finish(); });
  const bool is_playable = std::exchange(clip.file, nullptr)->entry.path() == clip.path;
  if (!is_playable) setup_.converter.convert(clip.path, setup_.archive, setup_.camera);
}

}  // namespace pulvinar::watch
