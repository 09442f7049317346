#include "watch/footage/recording.h"

#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "stream/jobs/names.h"

namespace pulvinar::watch {

using PacketKind = media::CodedPacket::Kind;

Recording::Recording(RecordingSetup setup, Outage& outage)
    : setup_(std::move(setup)), outage_(outage) {}

Recording::~Recording() {
  write({});
}

void Recording::write(const media::CodedPacket& packet) {
  constexpr std::chrono::seconds kRetryPause{5};
  constexpr double kLatestSoundSeconds = 1;
  try {
    if (packet.kind == PacketKind::key_frame && is_new_file_due(packet)) start_file(packet);
    if (packet.kind == PacketKind::end) close(current_);
    if (current_) append(packet);
    if (!current_ || packet.time >= current_->packets.start() + kLatestSoundSeconds) {
      close(previous_);
    }
  } catch (const Error& error) {
    outage_.note_failure(error.what());
    retry_at_ = std::chrono::steady_clock::now() + kRetryPause;
    close(previous_);
    close(current_);
  }
}

bool Recording::is_new_file_due(const media::CodedPacket& key_frame) const {
  constexpr double kJitterSeconds = 0.02;
  if (!current_) return std::chrono::steady_clock::now() >= retry_at_;
  return !current_->packets.takes(key_frame) ||
         key_frame.time >= current_->packets.start() + setup_.length - kJitterSeconds;
}

void Recording::start_file(const media::CodedPacket& key_frame) {
  close(previous_);
  previous_ = std::move(current_);
  const auto name_at = [&](UtcClock::time_point time) {
    return stream::unused_name(file_name(setup_.pattern, setup_.camera, setup_.stream, time));
  };
  // Two key frames may arrive in one millisecond, before the first one's file has its name.
  std::filesystem::path path = name_at(key_frame.utc);
  if (previous_ && path == previous_->entry.path()) {
    path = name_at(key_frame.utc + std::chrono::milliseconds(1));
  }
  current_ = std::make_unique<FootageFile>(*setup_.archive, path, setup_.camera, key_frame);
  unshared_key_frame_ = key_frame;
}

void Recording::append(const media::CodedPacket& packet) {
  constexpr double kOverdueSeconds = 60;
  const double age = packet.time - current_->packets.start();
  if (age < 0 && previous_ && previous_->packets.takes(packet)) {
    if (packet.kind == PacketKind::sound) return previous_->packets.write(packet);
    // In an open group of pictures, those shown before the key frame need it and the file before.
    if (const auto key_frame = std::exchange(unshared_key_frame_, std::nullopt)) {
      previous_->packets.write(*key_frame);
    }
    previous_->packets.write(packet);
  }
  current_->packets.write(packet);
  if (age > 1) outage_.note_success();  // By then the muxer has written to the disk.
  if (age > setup_.length + kOverdueSeconds && !std::exchange(has_warned_of_key_frames_, true)) {
    log::warning("{}: no key frame has come to start a new file; shorten the camera's interval",
                 setup_.camera);
  }
}

void Recording::close(std::unique_ptr<FootageFile>& file) {
  const std::unique_ptr<FootageFile> closing = std::move(file);
  if (closing) outage_.attempt([&] { closing->packets.finish(); });
}

}  // namespace pulvinar::watch
