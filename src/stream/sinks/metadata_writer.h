#pragma once

#include <mutex>
#include <string>

#include "stream/sinks/byte_sink.h"
#include "stream/sinks/record.h"

namespace pulvinar::stream {

/// Writes records or events as JSON Lines, or records as CSV, to a file, a FIFO, or standard output
/// ("-"). Thread safe, so that several streams can share one; lines never mix. Every method throws
/// Error if writing fails. Unless it is live or committed, the file is removed at the end.
class MetadataWriter {
 public:
  MetadataWriter(const std::string& target, const SinkOptions& options);

  void write(const Record& record);

  /// Whole lines. With none, a live file still appears under its name.
  void write_lines(std::string_view lines);

  /// Writes out what is held back. Finish all of a job's outputs before committing any.
  void finish();

  /// Puts the finished file under its final name.
  void commit();

 private:
  void flush_if_due();
  void flush();

  std::mutex mutex_;
  ByteSink sink_;
  std::string pending_;
  bool prompt_;  ///< Whether somebody may be waiting for each line.
  bool is_csv_;
};

}  // namespace pulvinar::stream
