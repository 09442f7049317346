#include "stream/jobs/stream_factory.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "core/log.h"
#include "core/text.h"
#include "media/locator.h"
#include "stream/jobs/device_choice.h"
#include "stream/jobs/reframing.h"
#include "stream/jobs/unfinished.h"
#include "stream/sinks/encoder_options.h"
#include "stream/stages/classifier_batcher.h"

namespace pulvinar::stream {
namespace {

/// If its only outputs are single images. The second frame shows that there is more than one.
std::optional<int> frames_needed(const Job& job, const options::Settings& settings) {
  constexpr int kFramesForACrop = 600;
  const auto is_one_image = [](const std::string& output) {
    return media::is_image_name(output) && !lower_case(output).ends_with(".avif") &&
           media::locate_output(output).kind == media::LocatorKind::file;
  };
  std::vector<std::string> outputs = job.own_outputs();
  std::erase(outputs, "");
  const bool has_other_readers = job.on_map || job.on_record || !job.sinks.empty() || job.tap ||
                                 !job.events_output.empty() || settings.serve ||
                                 settings.is_service;
  if (has_other_readers || outputs.empty() || !std::ranges::all_of(outputs, is_one_image))
    return {};
  return settings.product == options::Product::reframed ? kFramesForACrop : 2;
}

}  // namespace

StreamFactory::StreamFactory(const devices::DeviceSet& devices, const options::Settings& settings,
                             Monitor& monitor, const Tuning& tuning)
    : engine_(devices.devices, {monitor, settings.trace.empty() ? nullptr : &timeline_}),
      inputs_{tuning, {engine_.devices().describe(), devices.fallback_reason}} {
  if (!settings.trace.empty()) trace_file_.emplace(settings.trace, settings.overwrite);
}

StreamSpec StreamFactory::describe(const Job& job, const JobSetup& setup, SharedWriters shared) {
  const options::Settings& settings = *setup.settings;
  const auto recogniser = job.recogniser ? job.recogniser : setup.models.updatable_recogniser();
  const bool draws = !job.video_output.empty() || settings.serve;
  const std::optional<int> most_frames = frames_needed(job, settings);
  const auto reframing = describe_reframing(job, settings, most_frames.has_value());
  const bool sink_decodes = reframing && reframing->reads_twice && !job.video_output.empty();
  const bool feeds_video = !job.video_output.empty() && !sink_decodes;
  Preset preset =
      presets_.build(settings, {.gaze = setup.models.gaze,
                                .recogniser = recogniser,
                                .detector = setup.models.detector,
                                .operators = job.operators,
                                .all_pathways = draws && settings.view == models::View::panel,
                                .with_map = !job.maps_output.empty() || job.on_map || job.on_record,
                                .in_segments = setup.placement == options::Placement::segments,
                                .reframing = reframing});
  const auto schedule = std::make_shared<const Schedule>(Graph{
      .stages = std::move(preset.stages),
      .sinks = describe_sinks({job, settings, preset.record, engine_.devices(),
                               engine_.observers().monitor, shared, publishers_, reframing}),
      // A callback may teach the recogniser. A caller's operators would rather have full batches.
      .lockstep = recogniser && job.on_record && job.operators.empty(),
      .drains = !sink_decodes});

  InputSpec input{.address = job.input,
                  .settings = setup.settings,
                  .placement = setup.placement,
                  .inputs_in_run = setup.inputs_in_run,
                  .passthrough = (feeds_video || job.tap) && !most_frames,
                  .recognition = "",
                  .services = inputs_,
                  .tap = job.tap,
                  .most_frames = most_frames,
                  .keep_depth = feeds_video && keeps_depth(settings)};
  StreamSpec spec{.number = job.stream,
                  .name = job.name,
                  .source = nullptr,
                  .schedule = schedule,
                  .live = media::locate_input(job.input).live};
  const DeviceList working = engine_.devices().working();
  if (recogniser &&
      (schedule->keeps(kRegions, Phase::ordered) || schedule->keeps(kObjects, Phase::ordered)) &&
      !working.empty()) {
    input.recognition = fmt::format("{} on {}", recogniser->current()->family(),
                                    recognition_device(working, settings.recognition_device).label);
    spec.spared = spare_for_recognition(working, settings, setup.placement);
  }
  const std::array outputs{job.video_output, job.maps_output, job.path_output,
                           shared.records != nullptr ? "" : job.meta_output,
                           shared.events != nullptr ? "" : job.events_file()};
  spec.source = [input, outputs, given_path = job.given_path,
                 unprepared = reframing](Attempt& attempt) mutable {
    if (unprepared)
      prepare_reframing(*std::exchange(unprepared, {}), input.address, given_path, *input.settings);
    const Origin origin = origin_of(input.address, given_path, *input.settings);
    std::unique_ptr<Source> source = open_input(input, attempt);
    if (attempt.earlier || source->info().format.live) return source;
    for (const std::string& output : outputs) mark_started(output, origin);
    return source;
  };
  return spec;
}

void StreamFactory::save_trace() {
  constexpr std::size_t kChunkBytes = 1 << 16;
  if (!trace_file_) return;
  try {
    std::string chunk;
    timeline_.write_json([&](std::string_view piece) {
      chunk += piece;
      if (chunk.size() >= kChunkBytes) trace_file_->write(std::exchange(chunk, {}));
    });
    trace_file_->write(chunk);
    trace_file_->commit();
  } catch (const Error& error) {
    log::warning("no trace was saved: {}", error.what());
  }
}

}  // namespace pulvinar::stream
