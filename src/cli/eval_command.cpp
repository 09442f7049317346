#include <fmt/core.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/interruption.h"
#include "cli/json_report.h"
#include "cli/progress_bar.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "eval/evaluation.h"

namespace pulvinar::cli {
namespace {

using eval::ClipResult;
using eval::ClipStatus;
using eval::Evaluation;

constexpr int kEvalSchema = 1;
constexpr int kScoreWidth = 7;

/// Those that change the maps.
std::vector<const options::Option*> model_options() {
  const std::string_view group = options::find_option("model")->group;
  std::vector<const options::Option*> found;
  for (const options::Option& option : options::table()) {
    if (option.group == group) found.push_back(&option);
  }
  return found;
}

std::string_view name_of(ClipStatus status) {
  if (status == ClipStatus::scored) return "scored";
  return status == ClipStatus::failed ? "failed" : "interrupted";
}

std::string score_cells(const eval::Scores& scores) {
  std::string cells;
  for (const std::optional<double>& score : scores) {
    cells += fmt::format("{:>{}}", score ? fmt::format("{:.3f}", *score) : "-", kScoreWidth);
  }
  return cells;
}

std::string score_table(const Evaluation& evaluation, const options::Settings& settings) {
  const std::string overall =
      evaluation.scored_clips == std::ssize(evaluation.clips)
          ? "Overall"
          : fmt::format("Overall ({} of {})", evaluation.scored_clips, evaluation.clips.size());
  std::size_t width = overall.size();
  for (const ClipResult& clip : evaluation.clips) {
    width = std::max(width, printable(clip.name).size());
  }
  std::string headings;
  for (const eval::Metric& metric : eval::kMetrics) {
    headings += fmt::format("{:>{}}", metric.heading, kScoreWidth);
  }
  const auto row = [&](std::string_view label, std::string_view left, std::string_view right) {
    return fmt::format("{:{}} {:{}}  |{}\n", label, width, left, headings.size(), right);
  };
  const auto value = [&](std::string_view option) {
    return printable(options::find_option(option)->get(settings));
  };

  std::string table =
      row("", fmt::format("  Model: {}, {}", value("model"), value("pathway")), "  Centre blob");
  table += row("Clip", headings, headings);
  for (const ClipResult& clip : evaluation.clips) {
    const auto& [model, centre] = clip.scores;
    table += clip.status == ClipStatus::scored
                 ? row(printable(clip.name), score_cells(model), score_cells(centre))
                 : row(printable(clip.name), fmt::format("  {}", name_of(clip.status)), "");
  }
  const auto& [model, centre] = evaluation.overall;
  return table + row(overall, score_cells(model), score_cells(centre));
}

void write_gaze_scores(JsonWriter& json, std::string_view name, const eval::Scores& scores) {
  json.key(name).begin_object();
  for (std::size_t i = 0; i < scores.size(); ++i) json.member(eval::kMetrics[i].key, scores[i]);
  json.end_object();
}

void write_evaluation(JsonWriter& json, const Evaluation& evaluation,
                      const options::Settings& settings) {
  json.key("options").begin_object();
  for (const options::Option* option : model_options())
    json.member(option->name, option->get(settings));
  json.end_object();
  json.key("overall").begin_object().member("scored_clips", evaluation.scored_clips);
  write_gaze_scores(json, "model", evaluation.overall.model);
  write_gaze_scores(json, "centre", evaluation.overall.centre);
  json.end_object();
  json.key("clips").objects(evaluation.clips, [&](const ClipResult& clip) {
    const bool scored = clip.status == ClipStatus::scored;
    json.member("clip", clip.name).member("status", name_of(clip.status));
    json.member("error", null_if_empty(clip.error)).member("warnings", clip.warnings);
    json.member_or_null("scored_frames", scored, clip.scored_frames);
    json.member_or_null("constant_maps", scored, clip.constant_maps);
    json.member_or_null("fixations", scored, clip.fixations);
    json.member_or_null("fixations_outside", scored, clip.fixations_outside);
    write_gaze_scores(json, "model", clip.scores.model);
    write_gaze_scores(json, "centre", clip.scores.centre);
  });
}

Evaluation evaluate_folder(const options::Settings& settings) {
  stream::Monitor monitor;
  const std::stop_source stop;
  const Interruption interruption(stop);
  const std::jthread watcher = watch_progress(monitor);
  return eval::evaluate(settings.inputs[0], settings, monitor, stop.get_token());
}

ExitStatus run_eval(const Arguments& arguments) {
  const options::Settings& settings = arguments.settings;
  if (settings.inputs.size() != 1) {
    throw UsageError("eval needs one folder, which holds clips.csv: pulvinar eval FOLDER");
  }
  const Evaluation evaluation = evaluate_folder(settings);
  // Never freed: the end of the process releases the GPUs sooner than closing each decoder would.
  [[maybe_unused]] static const auto* const leaked = new auto(evaluation.resources);
  if (arguments.has(kJsonFlag.name)) {
    print(json_report(kEvalSchema,
                      [&](JsonWriter& json) { write_evaluation(json, evaluation, settings); }));
  } else if (evaluation.scored_clips > 0) {
    print(score_table(evaluation, settings));
  }
  if (evaluation.scored_clips == std::ssize(evaluation.clips)) return ExitStatus::done;
  const bool stopped =
      std::ranges::count(evaluation.clips, ClipStatus::interrupted, &ClipResult::status) > 0;
  log::info("{}scored {} of {}", stopped ? "interrupted; " : "", evaluation.scored_clips,
            counted(std::ssize(evaluation.clips), "clip"));
  return ExitStatus::failed;
}

}  // namespace

Command eval_command() {
  std::vector<const options::Option*> accepted = model_options();
  accepted.push_back(options::find_option("devices"));
  return {.name = "eval",
          .summary = "Score a model against recorded gaze, beside a blob at the centre",
          .operands = "FOLDER",
          .options = accepted,
          .flags = {kJsonFlag},
          .examples = {{"A folder that holds clips.csv, its videos, and fixations/CLIP.csv",
                        "pulvinar eval study/"},
                       {"The classic model's motion pathway alone, for a script",
                        "pulvinar eval study/ --model classic --pathway dynamic --json"}},
          .run = run_eval};
}

}  // namespace pulvinar::cli
