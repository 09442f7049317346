#include "stream/sources/segmented_source.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/log.h"

namespace pulvinar::stream {
namespace {

/// A unit for each lane, taking them in turn. Large pictures get fewer, for their memory's sake.
Units deal_lanes(const Attempt& attempt, const media::VideoInfo& video) {
  constexpr std::ptrdiff_t kPixelsPerUnit = 70'000'000;  // Eight 4K pictures, or two of 8K.
  const bool encoding = !attempt.job.video_output.empty();
  const bool software = attempt.units.front()->is_gpu() && video.device == nullptr;
  const std::ptrdiff_t most =
      software ? 2 : std::max<std::ptrdiff_t>(1, kPixelsPerUnit / video.format.size.area());
  Units lanes;
  for (int round = 0; round < std::min<std::ptrdiff_t>(most, 64); ++round) {
    for (const Unit* unit : attempt.units) {
      if (round < decoders_for(*unit, encoding)) lanes.push_back(unit);
    }
  }
  if (lanes.size() == 1) lanes.push_back(lanes.front());
  return lanes;
}

}  // namespace

media::ReaderOptions segment_options(const Attempt& attempt) {
  media::ReaderOptions options = reader_options(attempt);
  options.passthrough = false;
  return options;
}

SegmentedSource::SegmentedSource(const Attempt& attempt, std::vector<media::Segment> segments,
                                 std::unique_ptr<Lane> first)
    : Source(first->connect(Pace::ahead)), attempt_(attempt), segments_(std::move(segments)) {
  const std::deque<double>& written = attempt.written.times;
  if (!written.empty()) {
    const double next_wanted = written.back();
    std::erase_if(segments_, [&](const media::Segment& done) { return done.end <= next_wanted; });
  }
  if (!attempt.job.video_output.empty()) {
    passthrough_.emplace(attempt.job.input, reader_options(attempt));
    info_.tracks = passthrough_->tracks(*info_.tracks);
    if (!written.empty()) passthrough_->read_until(written.back());
  }
  lanes_.push_back(std::move(first));
  const Units units = deal_lanes(attempt, info_.video);
  while (lanes_.size() < std::min(units.size(), segments_.size())) {
    lanes_.push_back(std::make_unique<Lane>(attempt, Site::on(*units[lanes_.size()])));
  }
}

void SegmentedSource::start() {
  for (const auto& each : lanes_) {
    each->start([this, &lane = *each, first = each == lanes_.front()] {
      if (first || join_in(lane)) work(lane);
    });
  }
}

// The first lane can do it all, so the job does not depend on any other.
bool SegmentedSource::join_in(Lane& lane) {
  try {
    lane.open(segment_options(attempt_));
    lane.connect(Pace::ahead);
    attempt_.run.announcer.note_decoder(attempt_.job.name, lane.decoder().video());
    return true;
  } catch (const std::exception& error) {
    if (!lane.stop().stop_requested()) {
      log::warning("{}: going on with one decoder fewer on {}: {}", attempt_.job.name,
                   lane.site().home().label, error.what());
    }
    return false;
  }
}

void SegmentedSource::work(Lane& lane) {
  while (const media::Segment* segment = claim(lane)) {
    try {
      lane.decoder().reader().seek(*segment);
    } catch (...) {
      return lane.feed().end_run(std::current_exception());
    }
    if (!lane.feed_to_end()) return;
  }
}

const media::Segment* SegmentedSource::claim(Lane& lane) {
  const std::scoped_lock lock(mutex_);
  if (owners_.size() == segments_.size()) return nullptr;
  owners_.push_back(&lane);
  claimed_.notify_one();
  return &segments_[owners_.size() - 1];
}

Lane* SegmentedSource::owner_of_current() {
  if (current_ == segments_.size() || attempt_.run.stop.stop_requested()) return nullptr;
  std::unique_lock lock(mutex_);
  const bool owned =
      claimed_.wait(lock, attempt_.run.stop, [&] { return current_ < owners_.size(); });
  return owned ? owners_[current_] : nullptr;
}

std::optional<Item> SegmentedSource::next() {
  for (; Lane* lane = owner_of_current(); ++current_) {
    if (std::optional<Item> item = lane->feed().take(attempt_.run.stop)) {
      if (passthrough_) item->frame.passthrough = passthrough_->read_until(item->frame.time);
      return item;
    }
  }
  return std::nullopt;
}

media::PassthroughPackets SegmentedSource::trailing_passthrough() {
  if (!passthrough_) return {};
  return passthrough_->read_until(std::numeric_limits<double>::infinity());
}

media::Damage SegmentedSource::damage() {
  media::Damage sum;
  for (const auto& lane : lanes_) {
    const media::Damage damage = lane->damage();
    sum.errors += damage.errors;
    sum.truncated |= damage.truncated;
  }
  return sum;
}

}  // namespace pulvinar::stream
