#include "stream/outputs/outputs.h"

#include <utility>

#include "media/locator.h"
#include "stream/outputs/encoder_options.h"

namespace pulvinar::stream {
namespace {

using options::Product;

media::EncoderOptions encoder_options_for(const Context& run, const Job& job,
                                          const SourceInfo& source) {
  media::EncoderOptions options = encoder_options(run.settings);
  if (source.site.home().is_gpu()) options.device = source.site.home().device.get();
  options.live = source.live || media::locate_output(job.video_output).live;
  options.stop = run.stop;
  return options;
}

}  // namespace

Outputs::Outputs(const Context& run, const Job& job, const SourceInfo& source,
                 MetadataWriter* shared_metadata)
    : run_(run),
      job_(job),
      source_(source),
      track_clock_(run.observers, "track", "host", job.stream),
      encode_clock_(run.observers, "encode", "host", job.stream),
      write_clock_(run.observers, "write", "host", job.stream),
      attention_(run.rig.needs(), source.video.format.size),
      metadata_(shared_metadata) {
  const SinkOptions options{run.settings.overwrite, source.live, run.stop};
  if (const auto& recogniser = run.rig.needs().recogniser) {
    const bool hurried = source.live && !source.video.still;
    labeller_.emplace(run.rig, recogniser, hurried ? Labeller::Pace::live : Labeller::Pace::exact,
                      job.stream);
  }
  if (run.rig.needs().stages)
    crew_.emplace(run.rig, run.settings.stages, source.site.home(), job.stream);
  if (run.settings.product == Product::reframed) {
    const Size map = run.rig.needs().map ? source.analysis_size : Size{};
    reframer_.emplace(source.video, map, run.settings, *run.rig.unit_of(nullptr).device);
  }
  if (run.settings.product == Product::encoded) {
    quantiser_map_.emplace(static_cast<float>(run.settings.strength));
  }
  if (!job.video_output.empty()) {
    video_.emplace(job.video_output, source.tracks,
                   reframer_ ? reframer_->format() : source.video.format,
                   encoder_options_for(run, job, source));
  }
  if (!job.meta_output.empty() && metadata_ == nullptr) {
    metadata_ = &own_metadata_.emplace(job.meta_output, options);
  }
  if (!job.maps_output.empty()) maps_.emplace(job.maps_output, source.analysis_size, options);
}

void Outputs::write(Item item) {
  if (!reframer_) return write_now(item, std::nullopt);
  reframer_->hold(std::move(item));
  write_due_frames();
}

void Outputs::write_due_frames() {
  while (const auto due = reframer_->release()) write_now(due->item, due->crop);
}

void Outputs::write_now(const Item& item, const std::optional<models::Crop>& crop) {
  if (run_.rig.needs().regions) {
    const StageClock::Scope scope(track_clock_);
    attention_.update(item.analysis, item.frame.time);
  }
  if (labeller_) {
    labeller_->label(item.frame, source_.video.pixel_aspect, item.analysis.cut,
                     attention_.regions_to_label());
  }
  const bool shows_view = run_.settings.shows_view();
  const bool drawn = (video_ && shows_view) || item.preview;
  const Crew::Findings found =
      crew_ ? crew_->run(item.frame, attention_.tracked_heat(), item.analysis.cut, drawn)
            : Crew::Findings{};
  if (drawn) draw(item, found.layers);
  if (video_ && !shows_view) encode_picture(item, crop);
  if (metadata_ != nullptr || maps_) {
    const StageClock::Scope scope(write_clock_);
    if (metadata_ != nullptr) metadata_->write(record_of(item, crop, found));
    if (maps_) maps_->write(item.analysis.map.view());
  }
  if (job_.on_map) job_.on_map(item.analysis.map.view());
  if (job_.on_record) job_.on_record(record_of(item, crop, found), item.analysis.map.view());
  ++frames_;
  const double latency = seconds_between(item.frame.arrival, Clock::now());
  run_.observers.monitor.update(job_.stream, [&](StreamStatus& status) {
    status.frames_out = frames_;
    if (source_.live) status.latency.add(latency);
  });
}

void Outputs::draw(const Item& item, const models::Layers& layers) {
  Easel& easel = easel_for(item.frame);
  const devices::PictureBuffer drawing = easel.draw(item.frame.buffer.picture, attention_, layers);
  if (item.preview) {
    run_.observers.monitor.set_preview(
        job_.stream, {easel.to_host(drawing), source_.video.pixel_aspect, frames_});
  }
  if (video_ && run_.settings.shows_view()) {
    const StageClock::Scope scope(encode_clock_);
    video_->write(drawing, item.frame, item.frame.device);
  }
}

void Outputs::encode_picture(const Item& item, const std::optional<models::Crop>& crop) {
  const StageClock::Scope scope(encode_clock_);
  const media::Frame& frame = item.frame;
  if (crop) return video_->write(reframer_->cut_out(frame.buffer.picture, *crop), frame);
  const models::Grid offsets = quantiser_map_->update(
      item.analysis.summaries[run_.settings.pathway].smooth, frame.time, item.analysis.cut);
  video_->write(frame.buffer, frame, frame.device, offsets.view());
}

// Segments, or a device's failure, bring one stream's pictures from several units.
Easel& Outputs::easel_for(const media::Frame& frame) {
  const Unit& unit = run_.rig.unit_of(frame.device);
  std::optional<Easel>& easel = easels_[&unit];
  if (!easel || easel->format() != frame.buffer.picture.format) {
    const models::ViewSettings view{run_.settings.view, static_cast<float>(run_.settings.opacity)};
    easel.emplace(unit, frame.buffer.picture.format, view,
                  StageClock(run_.observers, "draw", unit.label, job_.stream));
  }
  return *easel;
}

Record Outputs::record_of(const Item& item, const std::optional<models::Crop>& crop,
                          const Crew::Findings& found) const {
  return {.stream = job_.stream,
          .frame = frames_,
          .time = item.frame.time,
          .size = source_.video.format.size,
          .cut = item.analysis.cut,
          .peak = item.analysis.summaries[run_.settings.pathway].peak,
          .regions = attention_.regions(),
          .crop = crop,
          .stages = crew_ ? std::optional(found.json) : std::nullopt,
          .saliency = run_.rig.needs().saliency};
}

void Outputs::commit(const media::PassthroughPackets& trailing) {
  if (reframer_) {
    reframer_->end();
    write_due_frames();
  }
  if (video_) video_->finish(trailing);
  if (own_metadata_) own_metadata_->finish();
  if (maps_) maps_->finish();

  if (video_) video_->commit();
  if (own_metadata_) own_metadata_->commit();
  if (maps_) maps_->commit();
}

}  // namespace pulvinar::stream
