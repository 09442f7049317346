#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "stream/sinks/byte_sink.h"
#include "watch/storage/outage.h"
#include "watch/storage/worker.h"

namespace pulvinar::watch {

/// Adds lines to a file, a FIFO or standard output ("-"), after what earlier runs have written, on
/// a thread of its own. Lines that a full disk or a stalled reader does not take are lost, with a
/// warning. Thread safe.
class LineLog {
 public:
  /// Throws Error if the file cannot be written, unless the disk is full.
  explicit LineLog(std::string target);
  LineLog(const LineLog&) = delete;
  LineLog& operator=(const LineLog&) = delete;
  ~LineLog() { finish(); }

  /// It ends in a line feed.
  void write(std::string line);

  /// Writes what is left. From here on, a pipe that takes nothing for a second is given up.
  void finish();

  /// The error, once a pipe has closed or been given up.
  [[nodiscard]] std::optional<std::string> reader_gone() const;

 private:
  void append_to_file(const std::string& line) const;
  void write_to_stream(const std::string& line);

  std::string target_;
  bool is_stream_;
  Outage outage_;
  std::stop_source stop_;
  std::optional<stream::ByteSink> stream_;

  mutable std::mutex mutex_;
  std::optional<std::string> reader_gone_;

  Worker worker_;
};

}  // namespace pulvinar::watch
