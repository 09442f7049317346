#include "stream/jobs/stream_factory.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/log.h"
#include "media/locator.h"
#include "stream/jobs/device_choice.h"
#include "stream/stages/classifier_batcher.h"

namespace pulvinar::stream {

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
  Preset preset =
      presets_.build(settings, {.gaze = setup.models.gaze,
                                .recogniser = recogniser,
                                .detector = setup.models.detector,
                                .operators = job.operators,
                                .all_pathways = draws && settings.view == models::View::panel,
                                .with_map = !job.maps_output.empty() || job.on_map || job.on_record,
                                .in_segments = setup.placement == options::Placement::segments});
  const auto schedule = std::make_shared<const Schedule>(Graph{
      .stages = std::move(preset.stages),
      .sinks = describe_sinks({job, settings, preset.record, engine_.devices(),
                               engine_.observers().monitor, shared, publishers_}),
      // A callback may teach the recogniser. A caller's operators would rather have full batches.
      .lockstep = recogniser && job.on_record && job.operators.empty()});

  InputSpec input{.address = job.input,
                  .settings = setup.settings,
                  .placement = setup.placement,
                  .inputs_in_run = setup.inputs_in_run,
                  .passthrough = !job.video_output.empty() || job.tap,
                  .recognition = "",
                  .services = inputs_,
                  .tap = job.tap};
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
  spec.source = [input](Attempt& attempt) { return open_input(input, attempt); };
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
