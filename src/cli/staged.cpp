#include <fmt/core.h>

#include <algorithm>

#include "cli/batch.h"
#include "cli/parameters.h"
#include "core/text.h"
#include "operators/stages/stage.h"

namespace pulvinar::cli {
namespace {

/// Flags change the first stage of the command's kind that a config file gives, or else a new one.
void add_own_stage(const operators::StageKind& kind, Arguments& arguments) {
  std::vector<operators::StageSpec>& stages = arguments.settings.stages;
  auto own = std::ranges::find(stages, kind.name, &operators::StageSpec::kind);
  if (own == stages.end()) own = stages.insert(own, {std::string(kind.name), kind.in_command});
  for (const auto& [name, value] : given_in(arguments, kind.parameters)) own->given[name] = value;
  const auto checked = own->make();
}

/// The findings are what these commands report, so JSON means the records.
void direct_records(Arguments& arguments) {
  options::Settings& settings = arguments.settings;
  if (!settings.meta.empty()) return;
  const std::string output = lower_case(settings.output);
  if (output.ends_with(".json") || output.ends_with(".jsonl")) {
    std::swap(settings.meta, settings.output);
  } else if (output != "-" && arguments.flags.erase(std::string(kJsonFlag.name)) > 0) {
    settings.meta = "-";
  }
}

}  // namespace

Command stage_command(const operators::StageKind& kind) {
  constexpr Flag kRecordsFlag{
      kJsonFlag.name, "", "Write each frame's findings to standard output. With --meta, a summary"};
  Command command{.name = kind.name,
                  .summary = kind.summary,
                  .operands = "INPUT...",
                  .options = options::options_for(options::Product::staged),
                  .flags = flags_for(kind.parameters, {kConfigFlag, kRecordsFlag}, kind.in_command),
                  .product = options::Product::staged};
  for (const auto& [purpose, line] : kind.examples) command.examples.push_back({purpose, line});
  command.run = [&kind](Arguments arguments) {
    add_own_stage(kind, arguments);
    direct_records(arguments);
    arguments.settings.view = models::View::picture;
    arguments.settings.opacity = 1;
    return run_batch(arguments);
  };
  return command;
}

}  // namespace pulvinar::cli
