#include "stream/sources/decoder.h"

#include <utility>

#include "models/saliency/analysis_size.h"

namespace pulvinar::stream {
namespace {

std::chrono::milliseconds to_milliseconds(double seconds) {
  return std::chrono::ceil<std::chrono::milliseconds>(to_duration(seconds));
}

media::ReaderOptions on_site(media::ReaderOptions options, const Site& site) {
  if (site.takes_gpu_frames()) options.device = site.home().device.get();
  return options;
}

}  // namespace

media::ReaderOptions reader_options(const Attempt& attempt) {
  const options::Settings& settings = attempt.run.settings;
  media::ReaderOptions options;
  options.video_track = settings.video_track;
  options.start = settings.start;
  options.duration = settings.duration;
  options.decoder = settings.decoder;
  options.passthrough = !attempt.job.video_output.empty();
  options.low_latency = settings.realtime;
  options.open_timeout = to_milliseconds(settings.open_timeout);
  options.read_timeout = to_milliseconds(settings.read_timeout);
  options.stop = attempt.run.stop;
  if (attempt.outputs && (options.passthrough || attempt.outputs->video.live))
    options.format = attempt.outputs->video.format;
  return options;
}

Decoder::Decoder(const Attempt& attempt, const Site& site, media::ReaderOptions options,
                 std::optional<Size> size)
    : attempt_(attempt),
      reader_(attempt.job.input, on_site(std::move(options), site)),
      analysis_size_(size ? *size
                          : models::analysis_size(attempt.run.settings.size, video().format.size,
                                                  video().pixel_aspect)),
      holder_(attempt.run.rig.unit_of(video().device)),
      decode_clock_(attempt.run.observers, "decode", holder_.label, attempt.job.stream),
      scale_clock_(attempt.run.observers, "scale", holder_.label, attempt.job.stream),
      scaler_(holder_, site, attempt.run.rig.needs(), video().format, analysis_size_) {}

std::optional<Item> Decoder::read() {
  std::optional<media::Frame> frame = decode();
  if (!frame) return std::nullopt;
  Item item;
  item.frame = std::move(*frame);
  scale(item);
  item.preview = !item.frame.lead_in && preview_is_due();
  const bool needed = item.preview || (!item.frame.lead_in && attempt_.keeps_pictures());
  if (!needed) item.frame.buffer = {Picture{video().format, {}, {}, {}}, nullptr};
  return item;
}

std::optional<media::Frame> Decoder::decode() {
  const std::deque<double>& written = attempt_.written.times;
  while (true) {
    const StageClock::Scope scope(decode_clock_);
    std::optional<media::Frame> frame = reader_.read();
    if (!frame || written.empty()) return frame;
    if (frame->time <= written.back()) frame->lead_in = true;
    if (frame->time >= written.front()) return frame;
  }
}

// Timed on the host, since events for each frame would cost a GPU's driver more than the scaling.
void Decoder::scale(Item& item) {
  const StageClock::Scope scope(scale_clock_);
  scaler_.scale(item);
}

bool Decoder::preview_is_due() {
  constexpr auto kPreviewInterval = std::chrono::milliseconds(90);
  const Clock::time_point now = Clock::now();
  if (now < next_preview_ || !attempt_.run.rig.needs().regions) return false;
  next_preview_ = now + kPreviewInterval;
  return attempt_.run.observers.monitor.wants_preview(attempt_.job.stream);
}

}  // namespace pulvinar::stream
