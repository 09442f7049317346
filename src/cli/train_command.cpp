#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <limits>

#include "cli/command.h"
#include "cli/score_report.h"
#include "cli/workbench.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "learn/training_run.h"
#include "models/recognition/background.h"
#include "models/recognition/families.h"
#include "options/values.h"

namespace pulvinar::cli {
namespace {

constexpr Flag kModelFlag{"output", "FILE", "The model to write", 'o'};
constexpr Flag kSeedFlag{"seed", "N",
                         "Decides the split, and all else that is drawn at random [1]"};
constexpr Flag kPerClassFlag{"per-class", "N",
                             "Train on at most N images of each class, and hold the rest out"};
constexpr Flag kHoldoutFlag{
    "holdout", "X",
    "The share of each class that is held out for the score; 0 trains on all [the data's own test "
    "set, or 0.2]"};
constexpr Flag kMostTestsFlag{"most-tests", "N", "Score at most N images of each class"};
constexpr Flag kBackgroundFlag{
    "background", "A,B...|none",
    "Classes that mean nothing known, and get no label [those named background or clutter]"};
constexpr Flag kCheckpointFlag{"checkpoint-every", "TIME",
                               "Between checkpoints, from which the same command resumes [60]"};

/// A flag for the parameters of that name, of however many families.
struct ParameterFlag {
  std::string_view name;
  std::string_view placeholder;
  std::string help;
};

const std::vector<ParameterFlag>& parameter_flags() {
  static const std::vector<ParameterFlag> all = [] {
    std::vector<ParameterFlag> flags;
    for (const models::Family* family : models::families()) {
      for (const models::Parameter& parameter : family->parameters) {
        std::string help = fmt::format("{}: {}", family->name, parameter.help);
        if (!parameter.placeholder.empty() && !parameter.fallback.empty()) {
          help += fmt::format(" [{}]", parameter.fallback);
        }
        const auto shared = std::ranges::find(flags, parameter.name, &ParameterFlag::name);
        if (shared == flags.end()) {
          flags.push_back({parameter.name, parameter.placeholder, help});
        } else {
          shared->help += "; " + help;
        }
      }
    }
    return flags;
  }();
  return all;
}

std::string_view family_choice() {
  static const std::string choice = [] {
    std::string names;
    for (const models::Family* family : models::families()) {
      names.append(names.empty() ? "" : "|").append(family->name);
    }
    return names;
  }();
  return choice;
}

const models::Family& family_named(const std::string& name) {
  if (const models::Family* family = models::find_family(lower_case(name))) return *family;
  std::vector<std::string_view> names;
  for (const models::Family* family : models::families()) names.push_back(family->name);
  throw UsageError(fmt::format("'{}' is no kind of recogniser; use {}", name, alternatives(names)));
}

template <class T>
std::optional<T> value_of(const Arguments& arguments, const Flag& flag,
                          T (*parse)(std::string_view, options::Range), options::Range range) {
  if (!arguments.has(flag.name)) return std::nullopt;
  try {
    return parse(arguments.flags.find(flag.name)->second, range);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--{}: {}", flag.name, error.what()));
  }
}

models::Choices choices_of(const Arguments& arguments, const models::Family& family) {
  std::map<std::string, std::string, std::less<>> given;
  for (const ParameterFlag& flag : parameter_flags()) {
    if (const auto found = arguments.flags.find(flag.name); found != arguments.flags.end()) {
      given[found->first] = flag.placeholder.empty() ? "true" : found->second;
    }
  }
  return models::choices_for(family, given);
}

learn::TrainingRequest request_of(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.settings.inputs;
  const auto output = arguments.flags.find(kModelFlag.name);
  if (operands.size() != 2 || output == arguments.flags.end() || output->second.empty()) {
    throw UsageError(fmt::format(
        "train needs a kind of recogniser, data and an output: pulvinar train {} DATA -o MODEL",
        family_choice()));
  }
  if (output->second == "-") throw UsageError("a model cannot go to standard output; name a file");

  constexpr double kMostInteger = std::numeric_limits<int>::max();
  const auto integer = [&](const Flag& flag, double least) {
    return value_of(arguments, flag, options::parse_integer, {least, kMostInteger});
  };
  const models::Family& family = family_named(operands[0]);
  learn::TrainingRequest request{
      &family, choices_of(arguments, family), {operands[1], names_in(arguments, kClassesFlag)}};
  request.data.split = {integer(kPerClassFlag, 1), integer(kMostTestsFlag, 0),
                        value_of(arguments, kHoldoutFlag, options::parse_number, {0, 0.99})};
  request.seed = integer(kSeedFlag, 0).value_or(request.seed);
  if (std::vector<std::string> names = names_in(arguments, kBackgroundFlag); !names.empty()) {
    if (names == std::vector<std::string>{"none"}) names.clear();
    request.background = names;
  }
  request.output = output->second;
  request.overwrite = arguments.settings.overwrite;
  request.checkpoint_seconds =
      value_of(arguments, kCheckpointFlag, options::parse_seconds, {0, 1e6})
          .value_or(request.checkpoint_seconds);
  return request;
}

Json training_report(const learn::TrainingRequest& request, const learn::TrainingReport& trained,
                     double seconds) {
  Json stages = Json::object();
  for (const learn::PhaseTimes::Phase& stage : trained.times.phases()) {
    const std::optional<double> rate = stage.per_second();
    stages[stage.name] = {{"count", stage.count()},
                          {"seconds", stage.seconds()},
                          {"per_second", rate ? Json(*rate) : Json()}};
  }
  Json report{{"schema", kRecognitionSchema},
              {"model", request.output.string()},
              {"family", request.family->name},
              {"classes", trained.recogniser->classes()},
              {"background", models::background_of(*trained.recogniser)},
              {"seed", request.seed},
              {"options", request.choices.values},
              {"resumed", trained.resumed},
              {"seconds", seconds},
              {"stages", stages},
              {"training_images", trained.training_images},
              {"unreadable_images", trained.unreadable_images}};
  add_scores(trained.held_out, trained.recogniser->classes(), report);
  return report;
}

ExitStatus run_train(const Arguments& arguments) {
  const learn::TrainingRequest request = request_of(arguments);
  const auto start = std::chrono::steady_clock::now();
  const learn::TrainingReport trained = [&] {
    Workbench workbench(arguments.settings);
    return learn::run_training(request, workbench.queues(), workbench.oversight());
  }();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  if (arguments.has(kJsonFlag.name)) {
    print_json(training_report(request, trained, elapsed.count()));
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
  std::vector<Flag> flags{kModelFlag,   kClassesFlag,    kPerClassFlag,
                          kHoldoutFlag, kMostTestsFlag,  kBackgroundFlag,
                          kSeedFlag,    kCheckpointFlag, kJsonFlag};
  for (const ParameterFlag& flag : parameter_flags()) {
    flags.push_back({flag.name, flag.placeholder, flag.help});
  }
  return {.name = "train",
          .summary = "Train a recogniser on a folder of class folders, or of IDX files",
          .operands = operands,
          .options = {options::find_option("overwrite"), options::find_option("devices")},
          .flags = flags,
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
