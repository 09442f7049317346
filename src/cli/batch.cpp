#include "cli/batch.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "cli/console.h"
#include "cli/interruption.h"
#include "cli/progress_bar.h"
#include "cli/summary.h"
#include "core/error.h"
#include "media/locator.h"
#include "serve/server.h"
#include "stream/jobs/plan.h"
#include "stream/jobs/run.h"
#include "stream/jobs/unfinished.h"

namespace pulvinar::cli {
namespace {

using options::Settings;

bool uses_standard_output(const Settings& settings) {
  return settings.output == "-" || settings.meta == "-" || settings.maps == "-" ||
         settings.events == "-" || settings.save_path == "-";
}

/// As after `| head`: the reader has all that it wants, and no other output is lost.
bool nobody_is_reading(const Settings& settings) {
  return settings.output + settings.meta + settings.maps + settings.events + settings.save_path ==
             "-" &&
         output_is_closed();
}

void check_standard_streams(const Arguments& arguments) {
  const Settings& settings = arguments.settings;
  if (arguments.has(kJsonFlag.name) && uses_standard_output(settings)) {
    throw UsageError("--json and an output would both write standard output; name a file instead");
  }
  if ((settings.output == "-" || settings.maps == "-") && isatty(STDOUT_FILENO) != 0) {
    throw UsageError("binary data would go to the terminal; pipe it on, or name a file");
  }
  for (const std::string& input : settings.inputs) {
    if (input == "-" && isatty(STDIN_FILENO) != 0) {
      throw UsageError("standard input is the terminal; pipe a video in, or name a file");
    }
  }
}

/// Each photograph gets a new decoder. The allocator would give its planes back to the kernel, and
/// fault them in again for the next.
void keep_freed_memory() {
  constexpr int kLargestBlock = 32 << 20;  // The most that glibc allows.
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread has started yet.
  mallopt(M_MMAP_THRESHOLD, kLargestBlock);
  mallopt(M_TOP_PAD, 2 * kLargestBlock);
  // NOLINTEND(concurrency-mt-unsafe)
}

stream::Report run_jobs(const stream::Plan& plan, Settings settings, stream::Monitor& monitor) {
  if (plan.jobs.empty()) return {};
  settings.overwrite = plan.overwrite;
  std::stop_source stop;
  const Interruption interruption(stop);
  const bool shares_terminal = uses_standard_output(settings) && isatty(STDOUT_FILENO) != 0;
  const std::jthread watcher = watch_progress(monitor, !shares_terminal, [&] {
    if (nobody_is_reading(settings)) stop.request_stop();
  });
  return stream::run(plan.jobs, settings, monitor, stop.get_token());
}

}  // namespace

ExitStatus run_batch(const Arguments& arguments) {
  const Settings& settings = arguments.settings;
  check_standard_streams(arguments);
  const stream::Plan plan = stream::make_plan(settings);
  if (plan.jobs.size() > 1 &&
      std::ranges::all_of(plan.jobs, media::is_image_name, &stream::Job::input)) {
    keep_freed_memory();
  }

  stream::Monitor monitor;
  std::optional<serve::Server> server;
  if (settings.serve) server.emplace(*settings.serve, monitor);
  const stream::Report report = run_jobs(plan, settings, monitor);
  // Never freed: the end of the process releases the GPUs sooner than closing each decoder would.
  [[maybe_unused]] static const auto* const leaked = new auto(report.resources);
  const bool complete = stream::mark_ended(plan, report);
  if (!complete && nobody_is_reading(settings)) return ExitStatus::done;
  const bool is_excerpt = settings.start > 0 || settings.duration;
  if (settings.product == options::Product::encoded && !is_excerpt) log_bytes(plan, report);
  log_summary(plan, report);
  if (arguments.has(kJsonFlag.name)) print_json_summary(plan, report);
  return complete ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace pulvinar::cli
