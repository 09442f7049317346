#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace pulvinar {

/// Writes a file atomically: under a hidden name in the same folder, renamed on `commit`, and
/// removed otherwise. Symbolic links to the target stay valid. A FIFO or a device such as /dev/null
/// is written in place. Failures are Errors that name the file.
class AtomicFile {
 public:
  /// Throws if `target` exists and may not be overwritten, or if it cannot be written.
  AtomicFile(std::filesystem::path target, bool overwrite);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// Deletes what a process that was killed had written for `target`. None may be writing it now.
  static void remove_abandoned(const std::filesystem::path& target);

  /// Where the bytes are now, for a library that opens files by name.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] int descriptor() const { return descriptor_; }

  /// Whether the target is a FIFO or a device, which cannot seek.
  [[nodiscard]] bool is_stream() const { return is_stream_; }

  /// Appends, without buffering.
  void write(std::string_view bytes);
  void write_at(std::int64_t offset, std::string_view bytes);

  /// Flushes to disk and takes the final name. The file stays open, so a live recording can commit
  /// early and go on writing. Later calls only flush.
  void commit();

  /// Once committed: moves to the end of whichever file now has the name, and returns its size. A
  /// log rotator empties the file, or moves it away. If no new one can be made, the old one stays.
  std::int64_t follow_rotation();

 private:
  void open_temporary();
  void take_final_name();
  [[noreturn]] void fail(int error) const;

  std::filesystem::path target_;
  std::filesystem::path resolved_;  ///< The target, with symbolic links followed.
  std::filesystem::path path_;
  bool overwrite_;
  bool is_stream_ = false;
  int descriptor_ = -1;
};

/// Unlike std::filesystem::canonical, this follows a link whose target does not exist yet.
std::filesystem::path follow_links(std::filesystem::path path);

/// Throws the Error for a write to `name` that failed with this errno.
[[noreturn]] void throw_write_error(std::string_view name, int error);

}  // namespace pulvinar
