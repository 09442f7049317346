#include <algorithm>

#include "cli/batch.h"
#include "core/error.h"
#include "core/text.h"
#include "media/locator.h"
#include "stream/stages/operator.h"

namespace pulvinar::cli {
namespace {

/// Flags change the first stage of the command's kind that a config file gives, or else a new one.
void add_own_stage(const stream::OperatorKind& kind, Arguments& arguments) {
  std::vector<options::StageSpec>& stages = arguments.settings.stages;
  auto own = std::ranges::find(stages, kind.name, &options::StageSpec::kind);
  if (own == stages.end()) own = stages.insert(own, {std::string(kind.name)});
  own->given.insert(kind.in_command.begin(), kind.in_command.end());
  for (const auto& [name, value] : arguments.flags.given()) {
    if (std::ranges::count(kind.parameters, name, &Parameter::name) > 0) own->given[name] = value;
  }
  own->check();
  stages = options::parse_stages(options::to_text(stages));  // Makes its name unique.
}

/// The findings are what these commands report, so JSON means the records.
void route_records(Arguments& arguments) {
  options::Settings& settings = arguments.settings;
  if (!settings.meta.empty()) return;
  const std::string output = lower_case(settings.output);
  const bool one_image = settings.inputs.size() == 1 && media::is_image_name(settings.inputs[0]) &&
                         media::locate_input(settings.inputs[0]).kind == media::LocatorKind::file;
  if (output.ends_with(".json") && !one_image && output.find('{') == std::string::npos) {
    throw UsageError("each frame gets a line of JSON, so end the output's name in .jsonl");
  }
  if (output.ends_with(".json") || output.ends_with(".jsonl")) {
    std::swap(settings.meta, settings.output);
  } else if (output != "-" && arguments.has(kJsonFlag.name)) {
    arguments.flags.reset(kJsonFlag.name);
    settings.meta = "-";
  }
}

}  // namespace

Command stage_command(const stream::OperatorKind& kind) {
  constexpr auto kRecordsFlag = Parameter::flag(
      kJsonFlag.name, "Write each frame's findings to standard output. With --meta, a summary");
  Command command{.name = kind.name,
                  .summary = kind.summary,
                  .operands = "INPUT...",
                  .options = options::options_for(options::Product::staged),
                  .flags = concatenated(kind.parameters, {kConfigFlag, kRecordsFlag}),
                  .product = options::Product::staged};
  for (const auto& [name, value] : kind.in_command) {
    std::ranges::find(command.flags, name, &Parameter::name)->default_text = value;
  }
  for (const auto& [purpose, line] : kind.examples) command.examples.push_back({purpose, line});
  command.run = [&kind](Arguments arguments) {
    add_own_stage(kind, arguments);
    route_records(arguments);
    arguments.settings.view = models::View::picture;
    arguments.settings.opacity = 1;
    return run_batch(arguments);
  };
  return command;
}

}  // namespace pulvinar::cli
