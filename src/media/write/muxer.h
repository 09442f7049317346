#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/atomic_file.h"
#include "media/libav/pipe_io.h"
#include "media/locator.h"
#include "media/writer.h"

namespace pulvinar::media {

class LoggedErrors;
class Publisher;

/// Packets into a container, in a file, a pipe or a connection.
class Muxer {
 public:
  /// A file is opened here, so that an existing name fails before any work.
  Muxer(Locator target, const AVOutputFormat& container, const EncoderOptions& options);
  Muxer(const Muxer&) = delete;
  Muxer& operator=(const Muxer&) = delete;
  ~Muxer();

  [[nodiscard]] const AVOutputFormat& container() const { return *format_->oformat; }
  [[nodiscard]] AVFormatContext& format() const { return *format_; }
  [[nodiscard]] std::string name() const;

  /// Whether it never goes back to complete the header, which must then be known at the start.
  [[nodiscard]] bool is_streaming() const { return options_.live || !file_ || file_->is_stream(); }

  AVStream& add_stream();

  /// Connects, and writes the header.
  void start();

  /// Takes the packet's data. A packet of sound or subtitles that steps back, or that the container
  /// refuses, is dropped.
  void write(AVPacket& packet, AVRational time_base, const AVStream& stream);

  void finish();
  void commit();

 private:
  void open_output(const LoggedErrors& errors);
  void set_container_options(Dictionary& settings) const;
  [[nodiscard]] bool order(AVPacket& packet, const AVStream& stream);
  void check_connected(int status, const LoggedErrors& errors) const;
  void check_written(int status) const;

  Locator target_;
  EncoderOptions options_;
  IoDeadline deadline_;
  IoDeadline::Clock::duration timeout_{};
  std::optional<AtomicFile> file_;
  std::optional<PipeIo> pipe_;
  Handle<AVIOContext, avio_closep> io_;
  std::shared_ptr<AVFormatContext> format_;
  std::vector<std::int64_t> last_dts_;
  std::int64_t header_bytes_ = 0;
  std::int64_t since_video_ = 0;  ///< Packets.
  bool published_ = false;
  bool is_connected_ = false;
  std::unique_ptr<Publisher> publisher_;  ///< If there is one, `format_` only describes the tracks.
};

}  // namespace pulvinar::media
