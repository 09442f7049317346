#include "stream/sources/lane.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <system_error>
#include <utility>

#include "media/locator.h"

namespace pulvinar::stream {
namespace {

/// What an analysed frame holds until it is written.
std::ptrdiff_t item_bytes(const Attempt& attempt, const PictureFormat& format, Size analysis) {
  constexpr std::ptrdiff_t kSummaryBytes = 16 << 10;
  const Needs& needs = attempt.run.rig.needs();
  std::ptrdiff_t bytes = kSummaryBytes * std::ssize(needs.shown());
  if (needs.map) bytes += analysis.area() * std::ptrdiff_t{sizeof(float)};
  if (attempt.keeps_pictures()) {
    bytes += format.size.area() + 2 * format.chroma_size().area();
  }
  return bytes;
}

FeedLimits feed_limits(Pace pace, const media::VideoInfo& video, int batch_capacity,
                       std::ptrdiff_t bytes_per_item) {
  constexpr std::ptrdiff_t kBytes = 64 << 20;
  constexpr std::ptrdiff_t kFewestFrames = 3;  // One each for decoding, analysis and encoding.
  constexpr int kFramesAhead = 1024;
  constexpr int kLiveFrames = 4;
  constexpr double kBacklogSeconds = 0.2;  // Rides out a hiccup, or a burst from the network.

  const auto affordable = static_cast<int>(std::max(kFewestFrames, kBytes / bytes_per_item));
  if (pace == Pace::live) {
    const double backlog = std::ceil(kBacklogSeconds * video.frame_rate.value());
    const int held = std::min(kLiveFrames, affordable);
    return {.analysing = held,
            .held = held,
            .backlog = static_cast<int>(std::clamp<double>(backlog, 1, std::min(affordable, 64)))};
  }
  const int analysing = 2 * batch_capacity + 1;
  return {.analysing = analysing,
          .held = std::min(pace == Pace::ahead ? kFramesAhead : analysing + 3, affordable),
          .patient = pace == Pace::ahead};
}

}  // namespace

bool can_reopen(const std::string& input) {
  const media::Locator locator = media::locate_input(input);
  std::error_code missing;
  if (locator.kind != media::LocatorKind::file) return locator.kind != media::LocatorKind::pipe;
  return std::filesystem::is_regular_file(locator.text, missing);
}

Lane::Lane(const Attempt& attempt, const Site& site) : attempt_(attempt), site_(site) {}

Lane::Lane(const Attempt& attempt)
    : attempt_(attempt),
      share_(std::in_place, attempt.run.rig.balancer(), attempt.units),
      site_(Site::on(share_->unit())) {}

Lane::~Lane() {
  halt();
  if (!decoder_ || !attempt_.run.stop.stop_requested() || !site_.takes_gpu_frames()) return;
  attempt_.run.remains.keep(std::move(decoder_->reader()), site_.home().device);
}

void Lane::open(media::ReaderOptions options) {
  close();
  if (attempt_.outputs) analysis_size_ = attempt_.outputs->analysis_size;
  options.stop = stop();
  decoder_.emplace(attempt_, site_, std::move(options), analysis_size_);
  analysis_size_ = decoder_->analysis_size();
}

void Lane::close() {
  if (decoder_) earlier_errors_ += decoder_->reader().damage().errors;
  decoder_.reset();
}

void Lane::rebalance(const media::ReaderOptions& options) {
  constexpr double kFileRate = 30;  // A file goes as fast as it can, whatever its own rate.
  if (!share_) return;
  const media::VideoInfo& video = decoder_->video();
  const bool timed = video.live || attempt_.run.settings.realtime;
  const double demand = stream_demand(video.format.size, decoder_->analysis_size(),
                                      timed ? video.frame_rate.value() : kFileRate);
  if (!share_->settle(demand, !video.still && can_reopen(attempt_.job.input))) return;
  const bool tied = site_.takes_gpu_frames() || share_->unit().is_gpu();
  site_ = Site::on(share_->unit());
  if (!tied) return;
  decoder_.reset();
  open(options);
}

SourceInfo Lane::connect(Pace pace) {
  const media::VideoInfo& video = decoder_->video();
  const Size size = decoder_->analysis_size();
  auto analyser = attempt_.run.rig.analyser(site_, size);
  // A GPU loads its kernels when they first run, and a camera would not wait for that.
  if (pace == Pace::live && site_.home().is_gpu()) analyser->rehearse(2);
  const FeedLimits limits =
      feed_limits(pace, video, analyser->capacity(), item_bytes(attempt_, video.format, size));
  feed_.emplace(std::move(analyser), limits);
  return {video, decoder_->reader().tracks(), size, site_, pace == Pace::live};
}

void Lane::start(std::function<void()> body) {
  thread_ = std::thread(std::move(body));
}

bool Lane::feed_to_end() {
  try {
    while (std::optional<Item> item = decoder_->read()) {
      if (!item->frame.lead_in) attempt_.run.observers.monitor.count_in(attempt_.job.stream, false);
      if (!feed_->push(std::move(*item), stop())) break;
    }
    feed_->end_run();
    return !stop_.stop_requested();
  } catch (...) {
    feed_->end_run(std::current_exception());
    return false;
  }
}

void Lane::halt() {
  stop_.request_stop();
  if (thread_.joinable()) thread_.join();
}

media::PassthroughPackets Lane::trailing_passthrough() {
  if (thread_.joinable()) thread_.join();
  return decoder_ ? decoder_->reader().trailing_passthrough() : media::PassthroughPackets{};
}

media::Damage Lane::damage() {
  halt();
  media::Damage damage = decoder_ ? decoder_->reader().damage() : media::Damage{};
  damage.errors += earlier_errors_;
  return damage;
}

}  // namespace pulvinar::stream
