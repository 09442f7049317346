#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "core/image_view.h"
#include "stream/sinks/byte_sink.h"

namespace pulvinar::stream {

/// Whether the name asks for images in place of a NumPy file.
bool holds_png_maps(std::string_view target);

/// Writes maps as they come to a NumPy file: float32, frames x height x width. One thread at a time
/// may use it. Every method throws Error if writing fails. Unless it is live or committed, the
/// file is removed at the end.
class MapsWriter {
 public:
  /// The file starts with the number of frames, so a FIFO or standard output ("-") receives it only
  /// in `finish`, from a temporary file.
  MapsWriter(const std::string& target, Size size, const SinkOptions& options);

  /// `map` is in the host's memory, and of the size given at the start.
  void write(ImageView<const float> map);

  /// Completes the file. Finish all of a job's outputs before committing any.
  void finish();

  /// Puts the finished file under its final name.
  void commit() { sink_.commit(); }

 private:
  [[nodiscard]] ByteSink& file() { return spool_ ? *spool_ : sink_; }

  ByteSink sink_;
  std::unique_ptr<ByteSink> spool_;  ///< Only where one cannot go back in the target.
  Size size_;
  bool live_;
  std::int64_t frames_ = 0;
};

}  // namespace pulvinar::stream
