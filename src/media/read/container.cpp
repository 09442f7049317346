#include "media/read/container.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <span>
#include <thread>

#include "core/error.h"
#include "media/libav/log_bridge.h"
#include "media/text.h"

namespace pulvinar::media {
namespace {

constexpr std::chrono::milliseconds kPollInterval{2};

/// A demuxer that fails this often at one place will not get past it.
constexpr int kMostRetries = 1000;

bool load_file(const std::filesystem::path& path, AVPacket& packet) {
  std::error_code unreadable;
  const std::uintmax_t bytes = std::filesystem::file_size(path, unreadable);
  if (unreadable || bytes == 0 || bytes > INT32_MAX) return false;
  if (av_new_packet(&packet, static_cast<int>(bytes)) < 0) return false;
  std::ifstream file(path, std::ios::binary);
  if (file.read(reinterpret_cast<char*>(packet.data), packet.size)) return true;
  av_packet_unref(&packet);
  return false;
}

/// A camera's packet is in one of the driver's few buffers, which go when the camera is closed.
void detach(AVPacket& packet) {
  const BufferPtr shared(allocated(av_buffer_ref(packet.buf)));
  check(av_packet_make_writable(&packet), "copy a picture");
}

int last_byte(const std::filesystem::path& path) {
  return std::ifstream(path, std::ios::binary).seekg(-1, std::ios::end).get();
}

}  // namespace

bool Container::is_format(std::string_view names) const {
  const std::string_view all = format_->iformat->name;
  return is_among(all.substr(0, all.find(',')), names);
}

bool Container::can_seek() const {
  const AVIOContext* io = format_->pb;
  return is_plain_file() || (kind() == LocatorKind::url && !live() && !is_segmented() &&
                             io != nullptr && (io->seekable & AVIO_SEEKABLE_NORMAL) != 0);
}

std::string Container::name() const {
  return kind() == LocatorKind::pipe ? "standard input" : locator_.display();
}

void Container::start_read_timeout() {
  deadline_.start(read_timeout_);
}

bool Container::read(AVPacket& packet) {
  if (!images_.empty()) return read_image(packet);
  std::int64_t failed_at = -1;
  for (int retries = 0; !stopped() && !ended_;) {
    AVIOContext* io = format_->pb;
    // An interrupted demuxer first returns its buffered packets, so the timeout may be an earlier
    // one.
    if (deadline_.timed_out() || (io != nullptr && io->error == AVERROR_EXIT)) {
      throw Error(fmt::format("{} sent no video for {:g} s; check the source and the connection",
                              name(), deadline_.limit_seconds()));
    }
    const LoggedErrors errors;
    const int status = av_read_frame(format_.get(), &packet);
    if (status >= 0 && is_phantom_packet(packet) && skip_to_next_frame()) {
      failed_at = packet.pos;
      av_packet_unref(&packet);
      continue;
    }
    if (status >= 0) {
      if (kind() == LocatorKind::camera) detach(packet);
      time_by_index(packet);
      const bool was_cut = cut_overlong_frame(packet);
      note_packet(packet, was_cut || errors.any_from_container() || failed_at >= 0);
      return true;
    }
    if (status == AVERROR(EAGAIN)) std::this_thread::sleep_for(kPollInterval);
    if (status == AVERROR(EAGAIN) || deadline_.expired()) continue;

    const bool broken = io != nullptr ? io->error < 0 && io->error != AVERROR_EOF
                                      : status != AVERROR_EOF && status != AVERROR_INVALIDDATA;
    if (broken) {
      throw Error(fmt::format("cannot read on in {}: {}; check the {}", name(),
                              describe(io != nullptr ? io->error : status),
                              kind() == LocatorKind::file ? "disk" : "source and the connection"));
    }
    const std::int64_t position = io != nullptr ? avio_tell(io) : 0;
    if (skip_to_next_frame()) {
      failed_at = position;
      continue;
    }
    retries = position == failed_at ? retries + 1 : 0;
    // A garbled table sends some of an MP4's packets past its end, and others may follow them.
    const bool may_go_on = is_plain_file() && is_format("mov") && last_was_cut_short_;
    if ((status == AVERROR_EOF && !may_go_on) || retries == kMostRetries) {
      note_end(errors.any_from_container() || failed_at >= 0);
      return false;
    }
    failed_at = position;
  }
  return false;
}

/// libav's own reader of sequences stops at the first gap in the numbers.
bool Container::read_image(AVPacket& packet) {
  while (next_image_ < images_.size() && !stopped()) {
    const auto index = static_cast<std::int64_t>(next_image_++);
    if (load_file(images_[index], packet)) {
      packet.pts = packet.dts = index;
      packet.duration = 1;
      packet.flags = AV_PKT_FLAG_KEY;
      return true;
    }
    ++damage_.errors;
  }
  return false;
}

bool Container::seek(int stream, std::int64_t place, int flags) {
  moved_ = true;
  ended_ = last_was_cut_short_ = false;
  return av_seek_frame(format_.get(), stream, place, flags) >= 0;
}

void Container::note_packet(const AVPacket& packet, bool after_error) {
  // A broken packet is damage if more follow, and otherwise the place where the file was cut.
  if (after_error || last_was_cut_short_) ++damage_.errors;
  if (last_was_cut_short_) ++broken_packets_;
  last_was_cut_short_ = (packet.flags & AV_PKT_FLAG_CORRUPT) != 0;
  read_up_to_ = packet.pos + packet.size;
  search_from_ = std::max(search_from_, read_up_to_);
  if (packet.dts != AV_NOPTS_VALUE) {
    const AVRational time_base = format_->streams[packet.stream_index]->time_base;
    latest_time_ = std::max(
        latest_time_, to_seconds(packet.dts, time_base) + to_seconds(packet.duration, time_base));
  }
  packets_read_.resize(format_->nb_streams);
  ++packets_read_[packet.stream_index];
}

void Container::note_end(bool with_error) {
  ended_ = true;
  if (live()) return;
  const bool ends_within_a_packet =
      is_format("mpegts") && is_plain_file() && [bytes = avio_size(format_->pb)] {
        return bytes % 188 != 0 && bytes % 192 != 0 && bytes % 204 != 0;
      }();
  damage_.truncated |= with_error || last_was_cut_short_ || ends_within_a_packet ||
                       index_points_past_end() || ends_truncated();
  damage_.changed_track = video_changed_track();
  if (!damage_.truncated) damage_.errors += packets_missed();
}

/// The AVI demuxer skips damage without reporting it.
std::int64_t Container::packets_missed() const {
  if (!is_format("avi") || moved_) return 0;
  std::int64_t missed = 0;
  for (std::size_t i = 0; i < packets_read_.size(); ++i) {
    const AVStream* stream = format_->streams[i];
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO || stream->discard == AVDISCARD_ALL) {
      continue;
    }
    missed +=
        std::max<std::int64_t>(avformat_index_get_entries_count(stream) - packets_read_[i], 0);
  }
  return missed;
}

/// These demuxers report a normal end at a truncated frame.
bool Container::ends_truncated() const {
  constexpr std::int64_t kLongestGifEnding = 64;
  constexpr char kGifTrailer = ';';
  constexpr char kEndOfQoi = 1;
  constexpr double kLongestLastFrame = 2;
  if (!is_plain_file()) return false;
  if (is_format("qoi_pipe")) return last_byte(locator_.text) != kEndOfQoi;
  if (is_format("flv")) {
    return to_seconds(format_->duration, {1, AV_TIME_BASE}) > latest_time_ + kLongestLastFrame;
  }
  if (!is_format("gif yuv4mpegpipe")) return false;
  const std::int64_t unread = avio_size(format_->pb) - read_up_to_;
  if (!is_format("gif")) return unread > 0;
  return unread > kLongestGifEnding || last_byte(locator_.text) != kGifTrailer;
}

/// Whether a transport stream has put one video track in the place of another.
bool Container::video_changed_track() const {
  if (!is_format("mpegts")) return false;
  bool current = false;
  bool retired = false;
  std::optional<int> first_table;
  for (const AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
    // A track without a tag was never in a program map table, and may result from damage.
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO || stream->codecpar->codec_tag == 0) {
      continue;
    }
    const AVProgram* program = av_find_program_from_stream(format_.get(), nullptr, stream->index);
    (program != nullptr ? current : retired) = true;
    if (program == nullptr) continue;
    // While probing, libav adds a table's new tracks and removes none.
    if (stream->index < first_streams_) {
      first_table = program->pmt_pid;
    } else if (program->pmt_pid == first_table) {
      return true;
    }
  }
  return current && retired;
}

bool Container::index_points_past_end() const {
  if (!is_plain_file() || !is_format("mov avi")) return false;
  const std::int64_t bytes = avio_size(format_->pb);
  for (AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
    const int count = avformat_index_get_entries_count(stream);
    const AVIndexEntry* last = avformat_index_get_entry(stream, count - 1);
    if (last != nullptr && last->pos + last->size > bytes) return true;
  }
  return false;
}

}  // namespace pulvinar::media
