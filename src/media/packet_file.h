#pragma once

#include <filesystem>
#include <memory>

#include "media/coded.h"

struct AVBSFContext;

namespace pulvinar::media {

class Destination;

/// A file of an input's own packets, from a key frame on. Sound is converted only if the container
/// cannot hold it. The file takes its name once it has a frame, and plays even if the program is
/// killed. Each method throws Error if writing fails.
class PacketFile {
 public:
  /// The extension must be one that `check_packet_file_name` takes. `key_frame` is not written yet.
  PacketFile(const std::filesystem::path& path, const CodedPacket& key_frame);
  ~PacketFile();

  /// Whether `packet` is coded as the first was.
  [[nodiscard]] bool takes(const CodedPacket& packet) const { return packet.tracks == tracks_; }

  /// The time of the first frame, which is 0 in the file.
  [[nodiscard]] double start() const { return start_; }

  void write(const CodedPacket& packet);
  void finish();

 private:
  std::shared_ptr<const CodedTracks> tracks_;
  double start_;
  std::shared_ptr<AVBSFContext> filter_;  ///< Null unless key frames need parameter sets.
  std::unique_ptr<Destination> destination_;
};

/// Throws UsageError unless it ends in .mp4, .mkv or .ts.
void check_packet_file_name(const std::filesystem::path& path);

/// Whether it is the kind of H.264 that every browser plays.
bool plays_in_browsers(const CodedTracks& tracks);

}  // namespace pulvinar::media
