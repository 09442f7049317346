#pragma once

#include <memory>
#include <optional>
#include <string>

#include "watch/config/names.h"
#include "watch/footage/footage_file.h"
#include "watch/storage/outage.h"

namespace pulvinar::watch {

struct RecordingSetup {
  std::shared_ptr<Archive> archive;
  std::string pattern;  ///< As for `file_name`.
  std::string camera;
  int stream = 0;
  double length = 60;  ///< Seconds after which the next key frame starts a new file.
};

/// Writes a camera's packets to files that follow one another without a gap. A failure is noted,
/// and a new file is tried a few seconds later. One thread at a time may use it.
class Recording {
 public:
  Recording(RecordingSetup setup, Outage& outage);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  void write(const media::CodedPacket& packet);

 private:
  [[nodiscard]] bool is_new_file_due(const media::CodedPacket& key_frame) const;
  void start_file(const media::CodedPacket& key_frame);
  void append(const media::CodedPacket& packet);
  void close(std::unique_ptr<FootageFile>& file);

  RecordingSetup setup_;
  Outage& outage_;
  std::unique_ptr<FootageFile> current_;
  std::unique_ptr<FootageFile> previous_;  ///< Open a little longer, for what comes late.
  std::optional<media::CodedPacket> unshared_key_frame_;  ///< The first of `current_`.
  std::chrono::steady_clock::time_point retry_at_;
  bool has_warned_of_key_frames_ = false;
};

}  // namespace pulvinar::watch
