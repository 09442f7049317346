#include "media/read/live/receiver.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "media/libav/compat.h"
#include "media/read/key_frames.h"

namespace pulvinar::media {
namespace {

using namespace std::chrono_literals;

/// Long enough to work off the burst that ends a stall.
constexpr auto kLongestWait = 2s;

/// HLS comes in bursts of a segment, and a pacer holds packets back on purpose.
constexpr auto kLongestPacedWait = 30s;
constexpr auto kLongestSegment = 10s;

double in_seconds(Receiver::Clock::duration duration) {
  return std::chrono::duration<double>(duration).count();
}

}  // namespace

Receiver::Receiver(Container& container, AVStream& video, TracksByStream wanted,
                   const ReaderOptions& options)
    : container_(container),
      video_(video),
      wanted_(std::move(wanted)),
      longest_wait_(options.paced || container.is_segmented() ? kLongestPacedWait : kLongestWait),
      open_timeout_(std::max(options.open_timeout, options.key_frame_timeout)),
      read_timeout_(options.read_timeout),
      tracks_diverged_(options.tracks_diverged),
      copy_(allocated(avformat_alloc_context()), avformat_free_context),
      queue_(longest_wait_) {
  constexpr int kFramesMissed = 3;
  if (container.is_segmented()) read_timeout_ += kLongestSegment;
  container.set_read_timeout(std::max(open_timeout_, read_timeout_));
  std::vector<ArrivedPacket> first = read_first();
  retimer_.emplace(container, video, first, tracks_diverged_ && *tracks_diverged_);
  const std::chrono::milliseconds missed(
      av_rescale_q(kFramesMissed, av_inv_q(frame_rate()), {1, 1000}));
  read_timeout_ = std::max<Clock::duration>(read_timeout_, missed);
  open_timeout_ = std::max<Clock::duration>(open_timeout_, missed);
  container.set_read_timeout(read_timeout_);
  copy_video();
  if (options.tap) tee_.emplace(options.tap, this->video(), video.index, frame_rate(), wanted_);
  // A slow camera's first pictures have waited for the measurement, and not for the decoder.
  const Clock::time_point earliest = Clock::now() - kLongestWait / 4;
  for (ArrivedPacket& arrived : first) {
    if (!retimer_->retime(arrived)) continue;
    arrived.arrival = std::max(arrived.arrival, earliest);
    enqueue(std::move(arrived));
  }
  if (!ended_) thread_ = std::thread(&Receiver::receive, this);
}

Receiver::~Receiver() {
  container_.cancel();
  if (thread_.joinable()) thread_.join();
}

std::optional<ArrivedPacket> Receiver::read() {
  for (PacketPtr packet = make_packet(); container_.read(*packet); av_packet_unref(packet.get())) {
    const auto index = static_cast<std::size_t>(packet->stream_index);
    // An empty one would tell the decoder to finish.
    const bool is_video = packet->stream_index == video_.index && packet->size > 0;
    if (is_video) container_.start_read_timeout();
    if (is_video || (index < wanted_.size() && wanted_[index])) {
      return ArrivedPacket{std::move(packet), Clock::now()};
    }
  }
  return std::nullopt;
}

std::vector<ArrivedPacket> Receiver::read_first() {
  constexpr int kPictures = 5;
  constexpr std::size_t kMostPackets = 256;
  constexpr auto kLongestMeasurement = 900ms;
  std::vector<ArrivedPacket> first;
  if (container_.kind() == LocatorKind::camera) return first;  // Its driver tells the rate.
  container_.start_read_timeout();
  Clock::time_point start;
  try {
    for (int pictures = 0; std::optional<ArrivedPacket> arrived = read();) {
      const ArrivedPacket& latest = first.emplace_back(std::move(*arrived));
      if (latest.packet->stream_index != video_.index) continue;
      if (pictures == 0) start = latest.arrival;
      // Without a clock, the pictures that probing has held back say nothing of the rate.
      const bool is_held = !has_clock(container_) && latest.arrival - start < Retimer::kBurst;
      if (is_held) start = latest.arrival;
      pictures = is_held ? 1 : pictures + 1;
      if (pictures == kPictures || latest.arrival - start > kLongestMeasurement) return first;
      if (first.size() >= kMostPackets) return first;
    }
  } catch (const Error&) {
    failure_ = std::current_exception();
  }
  ended_ = true;
  return first;
}

void Receiver::copy_video() {
  AVStream& copy = *allocated(avformat_new_stream(copy_.get(), nullptr));
  check(avcodec_parameters_copy(copy.codecpar, video_.codecpar), "describe the video");
  compat::copy_display_matrix(copy, video_);
  copy.sample_aspect_ratio = video_.sample_aspect_ratio;
  copy.time_base = retimer_->time_base();
}

void Receiver::enqueue(ArrivedPacket arrived) {
  const Clock::time_point now = arrived.arrival;
  if (tee_) tee_->send(*arrived.packet);
  if (arrived.packet->stream_index != video_.index) {
    const std::scoped_lock lock(mutex_);
    return queue_.push_passthrough(std::move(arrived.packet));
  }
  if ((arrived.packet->flags & AV_PKT_FLAG_KEY) != 0) {
    key_interval_ = std::max(key_interval_, now - latest_key_.value_or(now));
    latest_key_ = now;
  }
  std::unique_lock lock(mutex_);
  queue_.push_video(std::move(arrived.packet), now, arrived.held_back);
  // Continuity counters jump where timestamps do, which the demuxer reports as packet loss.
  damage_ = container_.damage();
  damage_.errors -= std::min<std::int64_t>(retimer_->jumps(), container_.broken_packets());
  const std::optional<Clock::time_point> skipping_since = queue_.skipping_since();
  lock.unlock();
  if (!skipping_since) return ready_.notify_one();
  if (now - *skipping_since > read_timeout_ + key_interval_) {
    throw NoPictureError(fmt::format(
        "decoding fell behind {}, and no key frame came in {:.3g} s to go on from; shorten the "
        "camera's key-frame interval",
        container_.name(), in_seconds(now - *skipping_since)));
  }
}

void Receiver::receive() {
  std::exception_ptr failure;
  try {
    container_.start_read_timeout();
    while (std::optional<ArrivedPacket> arrived = read()) {
      if (retimer_->retime(*arrived)) enqueue(std::move(*arrived));
      if (tracks_diverged_ && retimer_->has_diverged()) *tracks_diverged_ = true;
    }
  } catch (...) {
    failure = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  failure_ = failure;
  ended_ = true;
  ready_.notify_one();
}

Damage Receiver::damage() const {
  const std::scoped_lock lock(mutex_);
  return damage_;
}

QueuedPacket Receiver::next() {
  if (container_.stopped()) return {};
  std::unique_lock lock(mutex_);
  std::optional<QueuedPacket> packet;
  const auto is_ready = [&] { return (packet = queue_.pop(Clock::now())) || ended_; };
  gave_up_ = !ready_.wait_until(lock, end_, is_ready) || (packet && packet->arrival > end_);
  if (gave_up_) return {};
  if (!packet && failure_) std::rethrow_exception(failure_);
  if (!packet) return {.video{}, .arrival{}, .passthrough = queue_.take_trailing()};
  lock.unlock();
  watch_pictures(*packet);
  return std::move(*packet);
}

/// libav's HEVC decoder would make up the missing references, and give grey pictures.
bool Receiver::is_decodable(const AVPacket& packet) {
  if (can_decode_) return true;
  // Some cameras send parameter sets once as a client joins, so it takes two to show a cycle.
  can_decode_ = video().codecpar->codec_id != AV_CODEC_ID_HEVC ||
                (packet.flags & AV_PKT_FLAG_KEY) != 0 ||
                (may_start_hevc_refresh(packet) && ++refresh_starts_ == 2);
  return can_decode_;
}

/// It goes by arrivals, so that a decoder that is merely slow is no outage.
void Receiver::watch_pictures(const QueuedPacket& packet) {
  if (!fruitless_since_ || packet.skipped > 0) fruitless_since_ = packet.arrival;
  const Clock::duration limit = has_picture_ ? read_timeout_ : open_timeout_;
  const bool is_key = (packet.video->flags & AV_PKT_FLAG_KEY) != 0;
  const bool had_key = std::exchange(has_key_, has_key_ || is_key);
  if (limit == Clock::duration{} || packet.arrival - *fruitless_since_ <= limit) return;
  if (is_key && !had_key) return;
  if (had_key || has_picture_) {
    throw NoPictureError(fmt::format(
        "{} sent video for {:g} s that gave no picture; its codec may have changed, or its key "
        "frames be missing",
        container_.name(), in_seconds(limit)));
  }
  throw no_key_frame(container_.name(), in_seconds(limit));
}

void Receiver::note_picture() {
  fruitless_since_.reset();
  has_picture_ = true;
  has_key_ = false;
}

}  // namespace pulvinar::media
