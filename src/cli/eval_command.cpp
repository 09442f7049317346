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

constexpr auto kPredictionsFlag = Parameter::text(
    "predictions", "FOLDER", "",
    "Score another model's maps: CLIP.npy, numbered images in CLIP/, or one image for a still");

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

std::string score_table(const Evaluation& evaluation, std::string_view model_name) {
  const std::string overall =
      evaluation.scored_clips == std::ssize(evaluation.clips)
          ? "Overall"
          : fmt::format("Overall ({} of {})", evaluation.scored_clips, evaluation.clips.size());
  // A still has too few fixations for its own scores to mean much.
  const auto listed =
      std::span(evaluation.clips).first(evaluation.has_stills ? 0 : evaluation.clips.size());
  std::size_t width = overall.size();
  for (const ClipResult& clip : listed) {
    width = std::max(width, printable(clip.name).size());
  }
  std::string headings;
  for (const eval::Metric& metric : eval::kMetrics) {
    headings += fmt::format("{:>{}}", metric.heading, kScoreWidth);
  }
  const auto row = [&](std::string_view label, std::string_view left, std::string_view right) {
    return fmt::format("{:{}} {:{}}  |{}\n", label, width, left, headings.size(), right);
  };

  std::string table = row("", "  " + printable(model_name), "  Centre blob");
  table += row(listed.empty() ? "" : "Clip", headings, headings);
  for (const ClipResult& clip : listed) {
    const auto& [model, centre] = clip.scores;
    table += clip.status == ClipStatus::scored
                 ? row(printable(clip.name), score_cells(model), score_cells(centre))
                 : row(printable(clip.name), fmt::format("  {}", name_of(clip.status)), "");
  }
  const auto& [model, centre] = evaluation.overall;
  return table + row(overall, score_cells(model), score_cells(centre));
}

std::string describe_model(const options::Settings& settings, const std::string& predictions) {
  if (!predictions.empty()) return "Maps: " + predictions;
  return fmt::format("Model: {}, {}", options::find_option("model")->get(settings),
                     options::find_option("pathway")->get(settings));
}

void write_gaze_scores(JsonWriter& json, std::string_view name, const eval::Scores& scores) {
  json.key(name).begin_object();
  for (std::size_t i = 0; i < scores.size(); ++i) json.member(eval::kMetrics[i].key, scores[i]);
  json.end_object();
}

void write_evaluation(JsonWriter& json, const Evaluation& evaluation,
                      const options::Settings& settings, const std::string& predictions) {
  json.member("predictions", null_if_empty(predictions));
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
    json.member_or_null("blinks", scored, clip.blinks);
    write_gaze_scores(json, "model", clip.scores.model);
    write_gaze_scores(json, "centre", clip.scores.centre);
  });
}

Evaluation evaluate_folder(const options::Settings& settings, const std::string& predictions) {
  stream::Monitor monitor;
  const std::stop_source stop;
  const Interruption interruption(stop);
  const std::jthread watcher = watch_progress(monitor);
  return eval::evaluate(settings.inputs[0], predictions, settings, monitor, stop.get_token());
}

ExitStatus run_eval(const Arguments& arguments) {
  const options::Settings& settings = arguments.settings;
  if (settings.inputs.size() != 1) {
    throw UsageError("eval needs one folder, which holds a data set: pulvinar eval FOLDER");
  }
  const std::string predictions = arguments.flags.text(kPredictionsFlag.name);
  if (!predictions.empty() && !arguments.options.empty()) {
    throw UsageError(
        "--predictions scores maps that are made already; leave out the other options");
  }
  const Evaluation evaluation = evaluate_folder(settings, predictions);
  // Never freed: the end of the process releases the GPUs sooner than closing each decoder would.
  [[maybe_unused]] static const auto* const leaked = new auto(evaluation.resources);
  if (arguments.has(kJsonFlag.name)) {
    print(json_report(kEvalSchema, [&](JsonWriter& json) {
      write_evaluation(json, evaluation, settings, predictions);
    }));
  } else if (evaluation.scored_clips > 0) {
    print(score_table(evaluation, describe_model(settings, predictions)));
  }
  if (evaluation.scored_clips == std::ssize(evaluation.clips)) return ExitStatus::done;
  const bool stopped =
      std::ranges::count(evaluation.clips, ClipStatus::interrupted, &ClipResult::status) > 0;
  log::info("{}scored {} of {}", stopped ? "interrupted; " : "", evaluation.scored_clips,
            counted(std::ssize(evaluation.clips), evaluation.has_stills ? "image" : "clip"));
  return ExitStatus::failed;
}

}  // namespace

Command eval_command() {
  std::vector<const options::Option*> accepted = model_options();
  accepted.push_back(options::find_option("devices"));
  return {
      .name = "eval",
      .summary = "Score a model against recorded gaze, beside a blob at the centre",
      .operands = "FOLDER",
      .options = accepted,
      .flags = {kPredictionsFlag, kJsonFlag},
      .examples = {{"A folder that holds clips.csv, its videos, and fixations/CLIP.csv",
                    "pulvinar eval study/"},
                   {"Another model's maps, on DHF1K", "pulvinar eval DHF1K/ --predictions maps/"},
                   {"The classic model's motion pathway alone, for a script",
                    "pulvinar eval study/ --model classic --pathway dynamic --json"}},
      .run = run_eval};
}

}  // namespace pulvinar::cli
