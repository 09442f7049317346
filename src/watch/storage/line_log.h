#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "stream/sinks/byte_sink.h"
#include "watch/storage/outage.h"

namespace pulvinar::watch {

/// Adds lines to a file, a FIFO or standard output ("-"), after what earlier runs have written.
/// Lines that the disk does not take are lost, with a warning. Thread safe.
class LineLog {
 public:
  /// Throws Error if the file cannot be written, unless the disk is full. `on_reader_gone` is told
  /// when a pipe has closed.
  LineLog(std::string target, std::stop_token stop,
          std::function<void(const std::string&)> on_reader_gone);

  /// It ends in a line feed.
  void write(const std::string& line);

 private:
  void append_to_file(const std::string& line) const;
  void write_to_stream(const std::string& line);

  std::string target_;
  std::stop_token stop_;
  std::function<void(const std::string&)> on_reader_gone_;
  bool is_stream_;
  Outage outage_;
  std::mutex mutex_;
  std::optional<stream::ByteSink> stream_;
  bool has_reader_ = true;
};

}  // namespace pulvinar::watch
