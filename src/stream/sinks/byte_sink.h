#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/atomic_file.h"

namespace pulvinar::stream {

struct SinkOptions {
  bool overwrite = false;  ///< Without it, an existing file is an error.
  bool live = false;       ///< Write under the final name, and keep it whole after every frame.
  std::stop_token stop{};  ///< After it, a pipe that takes nothing for a second is an error.
};

/// A file, a FIFO or standard output ("-"), written without a buffer. After one failure every call
/// throws it again, so that a file with a hole in it is never committed.
class ByteSink {
 public:
  ByteSink(const std::string& target, SinkOptions options);

  /// A file without a name, in the folder for temporary files.
  static std::unique_ptr<ByteSink> temporary();

  /// Whether a program may be reading each byte as it comes.
  [[nodiscard]] bool is_stream() const { return !file_ || file_->is_stream(); }
  [[nodiscard]] bool is_seekable() const;
  [[nodiscard]] bool is_empty() const { return size_ == 0; }

  /// A file gets all of `bytes` or none. A live one takes its final name at the first call.
  void append(std::string_view bytes);

  /// Goes on at the end of a live file that a log rotator has emptied, or in its successor.
  void follow_rotation();

  void replace_start(std::string_view bytes);
  void copy_to(ByteSink& target) const;
  void commit();

 private:
  template <class Action>
  void attempt(Action action);

  std::optional<AtomicFile> file_;  ///< None for standard output.
  SinkOptions options_;
  bool has_begun_ = false;
  std::int64_t size_ = 0;
  std::exception_ptr failure_;
};

}  // namespace pulvinar::stream
