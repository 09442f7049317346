#include "stream/sources/segmented_source.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/log.h"

namespace pulvinar::stream {
namespace {

/// A device for each decoder, taking them in turn. Large pictures get fewer, to save memory.
DeviceList assign_decoders(const DeviceList& devices, const media::VideoInfo& video,
                           bool encoding) {
  constexpr std::ptrdiff_t kPixelsPerDevice = 70'000'000;  // Eight 4K pictures, or two of 8K.
  const bool software = devices.front()->is_gpu() && video.device == nullptr;
  const std::ptrdiff_t most =
      software ? 2 : std::max<std::ptrdiff_t>(1, kPixelsPerDevice / video.format.size.area());
  DeviceList decoders;
  for (int round = 0; round < std::min<std::ptrdiff_t>(most, 64); ++round) {
    for (const LogicalDevice* device : devices) {
      if (round < decoders_for(*device, encoding)) decoders.push_back(device);
    }
  }
  if (decoders.size() == 1) decoders.push_back(decoders.front());
  return decoders;
}

}  // namespace

SegmentedSource::SegmentedSource(const InputSpec& input, Attempt& attempt,
                                 std::vector<media::Segment> segments)
    : input_(input), attempt_(attempt), segments_(std::move(segments)) {
  attempt.used = attempt.devices;
  attempt.several_decoders = true;
  const auto add_decoder = [&](const LogicalDevice* device) -> DecodeThread& {
    return *decoders_.emplace_back(
        std::make_unique<DecodeThread>(input, attempt, Placement{device}));
  };
  info_ = open(add_decoder(attempt.devices.front()));

  const std::deque<double>& finished = attempt.resume.times;
  while (segments_.size() > 1 && !finished.empty() && segments_.front().end <= finished.back()) {
    segments_.erase(segments_.begin());
  }
  if (input.passthrough) {
    passthrough_.emplace(input.address, reader_options(input, attempt));
    info_.tracks = passthrough_->tracks(*info_.tracks);
    if (!finished.empty()) passthrough_->read_until(finished.back());
  }
  const DeviceList devices = assign_decoders(attempt.devices, info_.video, input.passthrough);
  // Starting a decoder costs too much for only the short segments at the end.
  std::int64_t frames = 0;
  for (const media::Segment& segment : segments_) frames += segment.frame_count;
  const auto worth_starting =
      static_cast<std::size_t>(frames / input.services.tuning.segment_frames);
  while (decoders_.size() < std::min({devices.size(), segments_.size(), worth_starting})) {
    add_decoder(devices[decoders_.size()]);
  }
}

SegmentedSource::~SegmentedSource() {
  for (const auto& decoder : decoders_) decoder->halt();
}

SourceInfo SegmentedSource::open(DecodeThread& decoder) {
  media::ReaderOptions options = reader_options(input_, attempt_);
  options.passthrough = false;
  decoder.open(options);
  return decoder.connect(Pace::ahead);
}

void SegmentedSource::start() {
  for (const auto& each : decoders_) {
    each->start([this, &decoder = *each, first = each == decoders_.front()] {
      if (first || try_to_open(decoder)) work(decoder);
    });
  }
}

// The first decoder can do it all, so the stream does not depend on any other.
bool SegmentedSource::try_to_open(DecodeThread& decoder) {
  try {
    input_.services.log.note_decoder(attempt_.name, open(decoder).video);
    return true;
  } catch (const std::exception& error) {
    if (!decoder.stop().stop_requested()) {
      log::warning("{}: going on with one decoder fewer on {}: {}", attempt_.name,
                   decoder.placement().home->label, error.what());
    }
    return false;
  }
}

void SegmentedSource::work(DecodeThread& decoder) {
  while (const media::Segment* segment = claim(decoder)) {
    try {
      decoder.reader().seek(*segment);
    } catch (...) {
      return decoder.feed().end_run(std::current_exception());
    }
    if (!decoder.feed_to_end()) return;
  }
}

const media::Segment* SegmentedSource::claim(DecodeThread& decoder) {
  const std::scoped_lock lock(mutex_);
  if (claimed_ == segments_.size()) return nullptr;
  decoder.feed().begin_run(++claimed_ == segments_.size());
  return &segments_[claimed_ - 1];
}

void SegmentedSource::complete(FrameContext& frame) {
  if (!passthrough_) return;
  const media::PassthroughPackets packets = passthrough_->read_until(frame.time());
  media::PassthroughPackets& own = frame.decoded.passthrough;
  own.insert(own.end(), packets.begin(), packets.end());
}

media::PassthroughPackets SegmentedSource::trailing() {
  if (!passthrough_) return {};
  return passthrough_->read_until(std::numeric_limits<double>::infinity());
}

media::Damage SegmentedSource::finish() {
  media::Damage sum;
  for (const auto& decoder : decoders_) {
    const media::Damage damage = decoder->finish();
    sum.errors += damage.errors;
    sum.truncated |= damage.truncated;
  }
  return sum;
}

}  // namespace pulvinar::stream
