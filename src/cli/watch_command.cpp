#include "cli/command.h"
#include "cli/interruption.h"
#include "watch/config/rig_options.h"
#include "watch/service.h"

namespace pulvinar::cli {
namespace {

ExitStatus run_watch(const Arguments& arguments) {
  const watch::RigSource source{arguments.flags.text(kConfigFlag.name), arguments.options,
                                arguments.settings.inputs};
  const std::stop_source stop;
  const Interruption interruption(stop);
  if (!source.config_file.empty()) reload_on_hangup();
  watch::run_service(source, stop.get_token(), take_reload_request);
  return ExitStatus::done;
}

}  // namespace

Command watch_command() {
  const watch::OptionList options = watch::rig_options();
  return {.name = "watch",
          .summary = "Run a camera rig that records, and reports what is new",
          .operands = "INPUT...",
          .options = {options.begin(), options.end()},
          .flags = {kConfigFlag},
          .examples = {{"One camera, with its events, snapshots and clips on a page",
                        "pulvinar watch rtsp://camera/live --store store --serve 8080"},
                       {"Two cameras, with a week of footage",
                        "pulvinar watch rtsp://door/live rtsp://yard/live --events events.jsonl "
                        "--record 'footage/{name}/{utc}.mp4' --keep-days 7"},
                       {"A rig of named cameras. SIGHUP reads the file again",
                        "pulvinar watch --config rig.toml"}},
          .reads_config_itself = true,
          .run = run_watch};
}

}  // namespace pulvinar::cli
