#include "learn/training_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iterator>
#include <utility>

#include "core/atomic_file.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "core/version.h"
#include "learn/checkpoints.h"
#include "learn/fingerprint.h"
#include "models/recognition/background.h"
#include "models/recognition/class_names.h"
#include "models/recognition/model_file.h"

namespace pulvinar::learn {
namespace {

namespace fs = std::filesystem;

/// A parameter that names a file stands for the file's contents.
void add_parameter(const Parameter& parameter, const std::string& value, Fingerprint& print) {
  const bool names_file =
      parameter.placeholder.starts_with("FILE") || parameter.placeholder == "MODEL";
  if (std::error_code ignored; !names_file || !fs::is_regular_file(value, ignored)) {
    print.add(value);
    return;
  }
  std::ifstream file(value, std::ios::binary);
  std::string block(1 << 16, '\0');
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    print.add(std::string_view(block).substr(0, file.gcount()));
  }
}

std::uint64_t fingerprint_of(const TrainingRequest& request, const models::Examples& examples) {
  Fingerprint print;
  print.add(version()).add(request.family->name).add(request.seed);
  for (const Parameter& parameter : request.family->parameters) {
    add_parameter(parameter, request.parameters.text(parameter.name), print);
  }
  for (const std::string& name : examples.classes) print.add(name);
  for (const models::Example& example : examples.each) {
    print.add(example.label).add(example.size.width);
    print.add({reinterpret_cast<const char*>(example.pixels.data()), example.pixels.size()});
  }
  return print.value();
}

std::vector<std::string> background_among(const std::vector<std::string>& classes,
                                          const TrainingRequest& request) {
  std::vector<std::string> names;
  std::ranges::copy_if(classes, std::back_inserter(names), models::is_background_name);
  names = request.background.value_or(names);
  for (const std::string& name : names) {
    if (std::ranges::find(classes, name) == classes.end()) {
      throw UsageError(
          fmt::format("--background: the data has no class '{}'; name one, or none", name));
    }
  }
  if (!names.empty())
    log::info("taken as background, which gets no label: {}", joined(names, ", "));
  return names;
}

/// Checks before training that the model can be written. False for a pipe or a device, which must
/// be opened only once, and has no folder for checkpoints.
bool probe_output(const TrainingRequest& request) {
  if (std::error_code ignored; fs::is_other(request.output, ignored)) return false;
  const AtomicFile trial(request.output, request.overwrite);
  return true;
}

}  // namespace

fs::path checkpoint_of(const fs::path& output) {
  return output.string() + ".checkpoint";
}

TrainingReport run_training(const TrainingRequest& request, models::Queues queues,
                            const ProgressAndStop& control) {
  const fs::path checkpoint = probe_output(request) ? checkpoint_of(request.output) : "";
  TrainingReport report;
  std::optional<Checkpoints> checkpoints;
  const auto start = std::chrono::steady_clock::now();
  ProgressAndStop timed = control;
  timed.progress = [&](std::string_view phase, std::int64_t done, std::int64_t total,
                       std::string_view note) {
    Checkpoints::Seconds elapsed = std::chrono::steady_clock::now() - start;
    if (checkpoints) elapsed -= checkpoints->time_spent();
    report.times.note(phase, {done, elapsed.count()});
    control.progress(phase, done, total, note);
  };

  std::optional<TrainingSet> set =
      read_training_set(request.data, *request.family, request.parameters, request.seed, timed);
  if (!set) throw Error("interrupted before training began");
  const std::vector<std::string>& classes = set->examples.classes;
  std::vector<std::string> background = background_among(classes, request);
  report.training_images = static_cast<int>(set->examples.each.size());
  report.unreadable_images = set->unreadable;

  Checkpoints& keeper = checkpoints.emplace(checkpoint, fingerprint_of(request, set->examples),
                                            Checkpoints::Seconds(request.checkpoint_seconds));
  models::Training training{queues, request.seed, control.stop, timed.progress};
  training.checkpoint = [&](const auto& state) {
    keeper.offer(state, control.stop.stop_requested());
  };
  training.resumed = keeper.resume(request.overwrite);
  report.resumed = training.resumed.has_value();
  log::info("training {} on {} of {} classes, with {} held out", request.family->name,
            counted(report.training_images, "image"), classes.size(), set->held_out.size());
  if (report.resumed) log::info("resuming from {}", checkpoint.string());

  auto trained = request.family->train(set->examples, request.parameters, training);
  if (!trained && !keeper.can_resume()) throw Error("interrupted, with no checkpoint");
  if (!trained) {
    throw Error(fmt::format("interrupted; the same command resumes from {}", checkpoint.string()));
  }
  set->examples.each = {};
  report.recogniser = models::with_background(std::move(trained), std::move(background));
  models::write_recogniser(*report.recogniser, request.output, request.overwrite);
  keeper.remove();
  log::info("wrote {}", request.output.string());

  if (set->held_out.empty()) return report;
  const auto findings = label_items(*report.recogniser, set->dataset, set->held_out, queues, timed);
  if (!findings) {
    throw Error(fmt::format("interrupted; {} is complete, but has not been scored",
                            request.output.string()));
  }
  for (const Finding& finding : *findings)
    report.unreadable_images += finding.problem.empty() ? 0 : 1;
  report.held_out = score_findings(*findings, static_cast<int>(classes.size()));
  return report;
}

}  // namespace pulvinar::learn
