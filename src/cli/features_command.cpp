#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/desk.h"
#include "cli/parameters.h"
#include "core/error.h"
#include "operators/features.h"
#include "operators/illustrations.h"
#include "operators/stages/stage.h"

namespace pulvinar::cli {
namespace {

constexpr Flag kMatchFlag{"match", "SECOND",
                          "Match the corners of one image with those of this one"};

ExitStatus run_match(Arguments arguments) {
  std::vector<std::string>& inputs = arguments.settings.inputs;
  const options::Settings& given = arguments.settings;
  options::Settings usable;
  usable.product = given.product;
  usable.inputs = given.inputs;
  usable.output = given.output;
  usable.overwrite = given.overwrite;
  usable.devices = given.devices;
  if (inputs.size() != 1 || given != usable || arguments.has("reach") ||
      arguments.has("descriptors")) {
    throw UsageError(
        "--match takes one input, and only -o, -y, --json, --devices, --count, --levels, "
        "--strength and --ratio");
  }
  inputs.push_back(arguments.flags.find(kMatchFlag.name)->second);
  const operators::FeatureSettings settings(choices_in(arguments, operators::kFeatureParameters));
  Desk desk(arguments, {".json"});
  const auto first = desk.read(inputs[0]);
  const auto second = desk.read(inputs[1]);
  const std::vector<Match> matches =
      operators::list_matches(desk.context(), first.picture, second.picture, settings);
  if (desk.wants_picture()) {
    desk.write(operators::draw_matches(desk.context(), first.picture, second.picture, matches));
  }

  const auto place = [](Point point) {
    return Json{{"x", std::round(100.0 * point.x) / 100}, {"y", std::round(100.0 * point.y) / 100}};
  };
  Json pairs = Json::array();
  for (const Match& match : matches) {
    pairs.push_back({{"first", place(match.first)}, {"second", place(match.second)}});
  }
  desk.report({{"schema", 1}, {"matches", pairs}},
              fmt::format("Corners matched: {}\n", matches.size()));
  return ExitStatus::done;
}

}  // namespace

Command features_command() {
  Command command = stage_command(
      *std::ranges::find(operators::stage_kinds(), "features", &operators::StageKind::name));
  command.flags.insert(command.flags.begin(), kMatchFlag);
  command.examples.push_back({"Two images side by side, with their matches joined",
                              "pulvinar features a.png --match b.png -o matches.png"});
  command.run = [as_stage = command.run](const Arguments& arguments) {
    return arguments.has(kMatchFlag.name) ? run_match(arguments) : as_stage(arguments);
  };
  return command;
}

}  // namespace pulvinar::cli
