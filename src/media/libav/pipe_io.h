#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "media/libav/compat.h"
#include "media/libav/io_deadline.h"

namespace pulvinar::media {

/// Reads or writes a file descriptor for libav, whose own pipe protocol cannot be interrupted.
class PipeIo {
 public:
  enum class Direction { in, out };

  /// It works on a duplicate of `descriptor`. Input that is redirected from a file can seek.
  PipeIo(int descriptor, Direction direction, IoDeadline& deadline);
  PipeIo(const PipeIo&) = delete;
  PipeIo& operator=(const PipeIo&) = delete;
  ~PipeIo();

  [[nodiscard]] AVIOContext* context() const { return context_; }

  /// Of an input file: bytes to be read in place of its own, by offset.
  void set_patches(std::map<std::int64_t, std::string> patches) { patches_ = std::move(patches); }

  /// Of an input file, before any read: makes these bytes seem to be all of it.
  void set_window(std::int64_t begin, std::optional<std::int64_t> end);

 private:
  static int read(void* self, std::uint8_t* bytes, int size);
  static int write(void* self, compat::WrittenBytes bytes, int size);
  static std::int64_t seek(void* self, std::int64_t offset, int whence);

  [[nodiscard]] bool wait_until_ready(short event) const;
  void patch(std::span<std::uint8_t> just_read) const;

  int descriptor_;
  IoDeadline& deadline_;
  bool is_file_ = false;
  std::int64_t begin_ = 0;
  std::optional<std::int64_t> end_;
  std::map<std::int64_t, std::string> patches_;
  AVIOContext* context_ = nullptr;
};

}  // namespace pulvinar::media
