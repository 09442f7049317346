#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <limits>
#include <set>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/score_report.h"
#include "cli/training_session.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "learn/training_run.h"
#include "models/recognition/background.h"
#include "models/recognition/families.h"

namespace pulvinar::cli {
namespace {

constexpr double kMostInteger = std::numeric_limits<int>::max();

constexpr std::array kTrainFlags{
    output_flag("The model to write"),
    kClassesFlag,
    Parameter::integer("per-class", {1, kMostInteger}, "",
                       "Train on at most N images of each class, and hold the rest out"),
    Parameter::number("holdout", {0, 0.99}, "",
                      "The share of each class that is held out for the score; 0 trains on all "
                      "[the data's own test set, or 0.2]"),
    Parameter::integer("most-tests", {0, kMostInteger}, "", "Score at most N images of each class"),
    Parameter::text(
        "background", "A,B...|none", "",
        "Classes that mean nothing known, and get no label [those named background or clutter]"),
    Parameter::integer("seed", {0, kMostInteger}, "1",
                       "Decides the split, and all else that is drawn at random"),
    Parameter::time("checkpoint-every", {0, 1e6}, "60",
                    "Between checkpoints, from which the same command resumes"),
    kJsonFlag};

/// One flag for each name among the families' parameters. Families may share a name and differ in
/// its range, so these flags take any text, and the chosen family checks it.
std::vector<Parameter> family_flags() {
  static std::deque<std::string> helps;  // A Parameter only views its strings.
  std::vector<Parameter> flags;
  for (const models::Family* family : models::families()) {
    for (const Parameter& parameter : family->parameters) {
      auto flag = std::ranges::find(flags, parameter.name, &Parameter::name);
      if (flag == flags.end())
        flag = flags.insert(flag, Parameter::text(parameter.name, parameter.placeholder, "", ""));
      if (!parameter.takes_value()) flag->kind = Parameter::Kind::flag;
      std::string& help = helps.emplace_back(flag->help);
      help += fmt::format("{}{}: {}", help.empty() ? "" : "; ", family->name, parameter.help);
      if (!parameter.default_text.empty()) help += fmt::format(" [{}]", parameter.default_text);
      flag->help = help;
    }
  }
  return flags;
}

std::string family_choice() {
  std::vector<std::string> names;
  for (const models::Family* family : models::families()) names.emplace_back(family->name);
  return joined(names, "|");
}

const models::Family& family_named(const std::string& name) {
  if (const models::Family* family = models::find_family(lower_case(name))) return *family;
  std::vector<std::string_view> names;
  for (const models::Family* family : models::families()) names.push_back(family->name);
  throw UsageError(fmt::format("'{}' is no kind of recogniser; use {}", name, alternatives(names)));
}

ParameterValues family_parameters(const Arguments& arguments, const models::Family& family) {
  ParameterText given = arguments.flags.given();
  for (const Parameter& flag : kTrainFlags) given.erase(std::string(flag.name));
  for (const Parameter& flag : kCommonFlags) given.erase(std::string(flag.name));
  return models::parameters_for(family, given);
}

learn::TrainingRequest request_of(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.settings.inputs;
  const std::string output = model_output(arguments);
  if (operands.size() != 2 || output.empty()) {
    throw UsageError(fmt::format(
        "train needs a kind of recogniser, data and an output: pulvinar train {} DATA -o MODEL",
        family_choice()));
  }
  const ParameterValues& flags = arguments.flags;
  const models::Family& family = family_named(operands[0]);
  learn::TrainingRequest request{
      &family, family_parameters(arguments, family), {operands[1], names_in(arguments, "classes")}};
  if (arguments.has("per-class")) request.data.split.per_class = flags.integer("per-class");
  if (arguments.has("most-tests")) request.data.split.most_tests = flags.integer("most-tests");
  if (arguments.has("holdout")) request.data.split.holdout = flags.number("holdout");
  request.seed = flags.integer("seed");
  if (std::vector<std::string> names = names_in(arguments, "background"); !names.empty()) {
    if (names == std::vector<std::string>{"none"}) names.clear();
    request.background = names;
  }
  request.output = output;
  request.overwrite = arguments.settings.overwrite;
  request.checkpoint_seconds = flags.number("checkpoint-every");
  return request;
}

void write_training(JsonWriter& json, const learn::TrainingRequest& request,
                    const learn::TrainingReport& trained, double seconds) {
  json.member("model", request.output.string()).member("family", request.family->name);
  json.member("classes", trained.recogniser->classes());
  json.member("background", models::background_of(*trained.recogniser));
  json.member("seed", request.seed).key("options").begin_object();
  std::set<std::string_view> sorted_names;
  for (const Parameter& each : request.family->parameters) sorted_names.insert(each.name);
  for (const std::string_view name : sorted_names) json.member(name, request.parameters.text(name));
  json.end_object().member("resumed", trained.resumed).member("seconds", seconds);
  json.key("stages").begin_object();
  for (const auto& phase : trained.times.phases()) {
    json.key(phase.name).begin_object().member("count", phase.count());
    json.member("seconds", phase.seconds()).member("per_second", phase.per_second()).end_object();
  }
  json.end_object().member("training_images", trained.training_images);
  json.member("unreadable_images", trained.unreadable_images);
  write_scores(json, trained.held_out, trained.recogniser->classes());
}

ExitStatus run_train(const Arguments& arguments) {
  const learn::TrainingRequest request = request_of(arguments);
  const auto start = std::chrono::steady_clock::now();
  const learn::TrainingReport trained = [&] {
    TrainingSession session(arguments.settings);
    return learn::run_training(request, session.queues(), session.progress_and_stop());
  }();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  if (arguments.has(kJsonFlag.name)) {
    print(json_report(kRecognitionSchema, [&](JsonWriter& json) {
      write_training(json, request, trained, elapsed.count());
    }));
  } else if (trained.held_out) {
    print("On the held-out images:\n" +
          scores_as_text(*trained.held_out, trained.recogniser->classes()));
  } else {
    log::info("no image was held out, so there is no score");
  }
  return ExitStatus::done;
}

}  // namespace

Command train_command() {
  static const std::string operands = fmt::format("{} DATA -o MODEL", family_choice());
  return {.name = "train",
          .summary = "Train a recogniser on a folder of class folders, or of IDX files",
          .operands = operands,
          .options = {options::find_option("overwrite"), options::find_option("devices")},
          .flags = concatenated(kTrainFlags, family_flags()),
          .examples = {{"Learn the classes things/cup, things/pen and so on",
                        "pulvinar train hmax things/ -o things.safetensors"},
                       {"Tell one class from the background, by 30 images of each",
                        "pulvinar train avc things/ --classes cup,background --per-class 30 -o "
                        "cup.safetensors"},
                       {"MNIST, scored on its own test set",
                        "pulvinar train lcnp mnist/ -o digits.safetensors"}},
          .run = run_train};
}

}  // namespace pulvinar::cli
