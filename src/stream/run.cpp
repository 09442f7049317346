#include "stream/run.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "core/atomic_file.h"
#include "core/error.h"
#include "core/log.h"
#include "models/labels/updatable_recogniser.h"
#include "stream/context.h"
#include "stream/scheduler.h"

namespace pulvinar::stream {
namespace {

/// The jobs are done by now, so a failure here is only worth a warning.
void save(const trace::Timeline& timeline, AtomicFile& file) {
  constexpr std::size_t kChunkBytes = 1 << 16;
  try {
    std::string chunk;
    timeline.write_json([&](std::string_view piece) {
      chunk += piece;
      if (chunk.size() >= kChunkBytes) file.write(std::exchange(chunk, {}));
    });
    file.write(chunk);
    file.commit();
  } catch (const Error& error) {
    log::warning("no trace was saved: {}", error.what());
  }
}

std::string describe_recognition(const Rig& rig) {
  const Needs& needs = rig.needs();
  if (!needs.recogniser) return {};
  return fmt::format("{} on {}", needs.recogniser->current()->family(),
                     recognition_unit(rig.working_units(), needs.recognition_device).label);
}

void log_costs(const Monitor& monitor, const LatencyHistogram& latency) {
  if (latency.count() > 0) {
    log::debug("latency: {:.1f} ms for half of the frames, {:.1f} for 99%, {:.1f} at most",
               1000 * latency.quantile(0.5), 1000 * latency.quantile(0.99),
               1000 * latency.longest_seconds());
  }
  for (const StageTime& time : monitor.stage_times()) {
    log::debug("{} on {}: {:.3f} ms a frame", time.stage, time.device,
               1000 * time.seconds / static_cast<double>(time.frames));
  }
}

}  // namespace

Report run(std::span<const Job> jobs, const options::Settings& settings, Monitor& monitor,
           std::stop_token stop) {
  return run(jobs, settings, devices::open_devices(settings.devices), monitor, std::move(stop));
}

Report run(std::span<const Job> jobs, const options::Settings& settings,
           const devices::DeviceSet& devices, Monitor& monitor, std::stop_token stop,
           const Tuning& tuning) {
  const Clock::time_point begin = Clock::now();
  trace::Timeline timeline;
  std::optional<AtomicFile> trace_file;
  if (!settings.trace.empty()) trace_file.emplace(settings.trace, settings.overwrite);
  const Observers observers{monitor, trace_file ? &timeline : nullptr};

  Rig rig(devices.devices, needs_of(jobs, settings), observers);
  Announcer announcer(rig.describe(), devices.fallback_reason, describe_recognition(rig));
  StartingGate gate;
  const auto remains = std::make_shared<Remains>();
  const Context context{.settings = settings,
                        .tuning = tuning,
                        .placement = choose_placement(jobs, settings, rig.working_units()),
                        .several_jobs = jobs.size() > 1,
                        .rig = rig,
                        .observers = observers,
                        .announcer = announcer,
                        .gate = gate,
                        .remains = *remains,
                        .stop = std::move(stop)};
  Scheduler scheduler(context, jobs);
  monitor.expect_jobs(jobs.size());
  if (context.placement == options::Placement::streams) rig.measure_speeds();

  Report report = scheduler.run();
  report.seconds = seconds_between(begin, Clock::now());
  if (context.stop.stop_requested()) report.remains = remains;
  log_costs(monitor, report.latency);
  if (trace_file) save(timeline, *trace_file);
  return report;
}

}  // namespace pulvinar::stream
