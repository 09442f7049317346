#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "media/libav/pipe_io.h"
#include "media/locator.h"
#include "media/read/orientation.h"
#include "media/reader.h"

namespace pulvinar::media {

class LoggedErrors;

/// Reads the packets of all tracks of an input, and distinguishes damage from the end of the file.
class Container {
 public:
  /// Concatenated transport streams with different tracks are opened one part at a time, from the
  /// offset `begin`.
  Container(std::string_view input, const ReaderOptions& options, std::int64_t begin = 0);
  Container(const Container&) = delete;
  Container& operator=(const Container&) = delete;
  ~Container();

  [[nodiscard]] AVFormatContext& format() const { return *format_; }

  /// Whether the format is one of `names`, each the first of a demuxer's names.
  [[nodiscard]] bool is_format(std::string_view names) const;

  [[nodiscard]] std::string name() const;  ///< For messages.
  [[nodiscard]] LocatorKind kind() const { return locator_.kind; }
  [[nodiscard]] bool live() const { return locator_.live; }
  [[nodiscard]] bool over_udp() const { return over_udp_; }  ///< Of RTSP.
  [[nodiscard]] bool stopped() const { return deadline_.stopped(); }

  /// Whether it comes as a series of files, as HLS does.
  [[nodiscard]] bool is_segmented() const { return is_format("hls dash"); }

  /// Whether it is a regular file, which can be opened twice and read from anywhere.
  [[nodiscard]] bool is_plain_file() const { return locator_.kind == LocatorKind::file && !pipe_; }

  /// The same, or a file on a server that takes byte ranges.
  [[nodiscard]] bool can_seek() const;

  [[nodiscard]] Orientation heif_orientation() const { return heif_orientation_; }

  /// Where the next part begins, if there is one.
  [[nodiscard]] std::optional<std::int64_t> next_splice() const { return next_splice_; }

  /// How many numbered images it has; 0 for any other kind.
  [[nodiscard]] std::size_t image_count() const { return images_.size(); }

  /// Starts the read timeout, which covers all reads until the next call.
  void start_read_timeout();
  void set_read_timeout(IoDeadline::Clock::duration limit) { read_timeout_ = limit; }

  /// Has the effect of a stop request. Any thread may call it.
  void cancel() { deadline_.cancel(); }

  /// False at the end, or once stopped.
  bool read(AVPacket& packet);

  /// As av_seek_frame. False if it fails.
  bool seek(int stream, std::int64_t place, int flags);

  [[nodiscard]] Damage damage() const { return damage_; }

  /// Those of the errors that are packets with a part missing.
  [[nodiscard]] std::int64_t broken_packets() const { return broken_packets_; }

 private:
  [[nodiscard]] bool is_remote() const {
    return kind() == LocatorKind::url || kind() == LocatorKind::sdp;
  }
  void connect(const ReaderOptions& options);
  [[nodiscard]] bool transport_may_be_cause() const;
  int prepare_connection(AVFormatContext& context, Dictionary& settings);
  static int poll_rtsp(void* container);
  static int open_resource(AVFormatContext* context, AVIOContext** io, const char* url, int flags,
                           AVDictionary** options);
  void open_and_probe(const ReaderOptions& options);
  void open();
  void open_pipe();
  void spool_pipe();
  void open_descriptor(std::optional<PipeIo>& io);
  void patch_file();
  [[nodiscard]] bool is_endless() const;
  void shorten_probing(bool wants_sound);
  bool describe_jpeg();
  void find_tracks();
  void find_late_sound();
  [[noreturn]] void fail_to_open(int status, const LoggedErrors& errors);
  bool read_image(AVPacket& packet);
  [[nodiscard]] bool is_phantom_packet(const AVPacket& packet) const;
  bool cut_overlong_frame(AVPacket& packet);
  bool skip_to_next_frame();
  void time_by_index(AVPacket& packet);
  void note_packet(const AVPacket& packet, bool after_error);
  void note_end(bool with_error);
  [[nodiscard]] bool index_points_past_end() const;
  [[nodiscard]] bool ends_truncated() const;
  [[nodiscard]] bool video_changed_track() const;
  [[nodiscard]] std::int64_t packets_missed() const;

  Locator locator_;
  ConnectionOptions connection_;
  bool over_udp_ = false;
  AVFormatContext* opening_ = nullptr;
  bool is_described_ = false;  ///< An RTSP camera has listed its tracks.
  int open_status_ = 0;
  decltype(AVFormatContext::io_open) default_open_ = nullptr;
  std::int64_t begin_;
  std::optional<std::int64_t> next_splice_;
  Orientation heif_orientation_;
  IoDeadline deadline_;
  IoDeadline::Clock::duration read_timeout_{};
  std::chrono::microseconds stall_timeout_{};  ///< Then libav gives a silent connection up.
  std::optional<PipeIo> pipe_;
  std::optional<PipeIo> patched_file_;
  Handle<AVFormatContext, avformat_close_input> format_;
  std::vector<std::filesystem::path> images_;
  std::size_t next_image_ = 0;
  std::vector<std::int64_t> packets_read_;  ///< By stream.
  std::vector<std::int64_t> ticks_lost_;    ///< By stream.
  std::int64_t search_from_ = 0;            ///< For the next frame, should reading fail.
  std::int64_t read_up_to_ = 0;             ///< The offset at which the latest packet ends.
  double latest_time_ = 0;
  int first_streams_ = 0;  ///< How many were known before probing.
  bool moved_ = false;
  bool ended_ = false;
  bool last_was_cut_short_ = false;
  std::int64_t broken_packets_ = 0;
  Damage damage_;
};

/// Throws Error if a frame of this size is past the limits.
void check_frame_size(Size size, std::string_view input);

NoPictureError no_key_frame(std::string_view input, double seconds);

}  // namespace pulvinar::media
