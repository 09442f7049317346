#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "cli/command.h"
#include "cli/console.h"
#include "cli/score_report.h"
#include "cli/training_session.h"
#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "stream/jobs/models.h"

namespace pulvinar::cli {
namespace {

constexpr auto kSummaryFlag =
    Parameter::flag("summary", "Report only the scores, and not each image");

/// All the inputs as one. Of one that has a test set of its own, only that is taken.
learn::Dataset list_inputs(std::span<const std::string> inputs) {
  learn::Dataset all;
  for (const std::string& input : inputs) {
    learn::Dataset dataset = learn::list_dataset(input);
    if (dataset.items.empty()) log::warning("{} has no images", input);
    if (dataset.has_held_out()) {
      std::erase_if(dataset.items, [](const learn::Item& item) { return !item.held_out; });
      log::info("{}: taking its test set, of {}", input,
                counted(std::ssize(dataset.items), "image"));
    }
    for (learn::Item& item : dataset.items) {
      if (item.label >= 0) item.label = all.label_for(dataset.classes[item.label]);
      all.items.push_back(std::move(item));
    }
  }
  return all;
}

void warn_of_unknown_classes(const learn::Dataset& dataset, const models::Recogniser& recogniser) {
  std::vector<std::string> unknown = dataset.classes;
  std::erase_if(unknown, [&](const std::string& name) {
    return std::ranges::count(recogniser.classes(), name) > 0;
  });
  if (unknown.empty()) return;
  log::warning("the model has no class '{}'{}, so those images are labelled but not scored",
               unknown[0],
               unknown.size() > 1 ? fmt::format(", nor {} more", unknown.size() - 1) : "");
}

std::string image_lines(const std::vector<learn::Finding>& findings, const learn::Dataset& dataset,
                        const std::vector<std::string>& classes) {
  std::string text;
  for (const learn::Finding& finding : findings) {
    if (!finding.problem.empty()) continue;
    text += fmt::format("{}\t{}\t{:.3f}\t{}\n", printable(dataset.items[finding.item].name()),
                        classes[finding.label], finding.confidence,
                        finding.known ? "known" : "unknown");
  }
  return text;
}

void write_images(JsonWriter& json, const std::vector<learn::Finding>& findings,
                  const learn::Dataset& dataset, const std::vector<std::string>& classes) {
  json.key("images").objects(findings, [&](const learn::Finding& finding) {
    const learn::Item& item = dataset.items[finding.item];
    const bool was_read = finding.problem.empty();
    json.member("image", item.name());
    json.member("label", was_read ? std::optional(classes[finding.label]) : std::nullopt);
    json.member_or_null("confidence", was_read, finding.confidence);
    json.member_or_null("known", was_read, finding.known);
    json.member("truth",
                item.label >= 0 ? std::optional(dataset.classes[item.label]) : std::nullopt);
    json.member_or_null("error", !was_read, finding.problem);
  });
}

std::vector<learn::Finding> label_all(const models::Recogniser& recogniser,
                                      const learn::Dataset& dataset,
                                      const options::Settings& settings) {
  std::vector<int> places(dataset.items.size());
  std::iota(places.begin(), places.end(), 0);
  TrainingSession session(settings);
  auto findings = learn::label_items(recogniser, dataset, places, session.queues(),
                                     session.progress_and_stop());
  if (!findings) throw Error("interrupted");
  return std::move(*findings);
}

ExitStatus run_classify(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.settings.inputs;
  if (operands.size() < 2) {
    throw UsageError("classify needs a model and images: pulvinar classify MODEL INPUT...");
  }
  const auto recogniser = stream::open_recogniser(operands[0]);
  const std::vector<std::string>& classes = recogniser->classes();
  const std::span<const std::string> inputs = std::span(operands).subspan(1);
  learn::Dataset dataset = list_inputs(inputs);
  if (const auto chosen = names_in(arguments, kClassesFlag.name); !chosen.empty()) {
    dataset = learn::only_classes(dataset, chosen);
  }
  if (dataset.items.empty()) throw Error("nothing to classify; give images, or folders of them");
  warn_of_unknown_classes(dataset, *recogniser);

  const std::vector<learn::Finding> findings = label_all(*recogniser, dataset, arguments.settings);
  const auto scores = learn::score_findings(findings, static_cast<int>(classes.size()));
  std::int64_t unreadable = 0;
  bool named_one_failed = false;
  for (const learn::Finding& finding : findings) {
    if (finding.problem.empty()) continue;
    ++unreadable;
    named_one_failed |= std::ranges::count(inputs, dataset.items[finding.item].file) > 0;
  }

  const bool lists_each = !arguments.has(kSummaryFlag.name);
  if (arguments.has(kJsonFlag.name)) {
    print(json_report(kRecognitionSchema, [&](JsonWriter& json) {
      json.member("model", operands[0]).member("family", recogniser->family());
      json.member("classes", classes).member("unreadable_images", unreadable);
      write_scores(json, scores, classes);
      if (lists_each) write_images(json, findings, dataset, classes);
    }));
  } else {
    if (lists_each) print(image_lines(findings, dataset, classes));
    if (scores) print((lists_each ? "\n" : "") + scores_as_text(*scores, classes));
    if (!scores && !lists_each) log::warning("no image is in a class folder, so there is no score");
  }
  if (unreadable > 0) log::info("{} could not be read", counted(unreadable, "image"));
  const bool failed = named_one_failed || unreadable == std::ssize(findings);
  return failed ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace

Command classify_command() {
  return {.name = "classify",
          .summary = "Label images with a recogniser, and score it if they have labels",
          .operands = "MODEL INPUT...",
          .options = {options::find_option("devices")},
          .flags = {kClassesFlag, kSummaryFlag, kJsonFlag},
          .examples = {{"The likeliest class of each image, and the confidence in it",
                        "pulvinar classify things.safetensors photo.jpg more/"},
                       {"Accuracy and confusions on a folder of class folders",
                        "pulvinar classify things.safetensors unseen/ --summary"}},
          .run = run_classify};
}

}  // namespace pulvinar::cli
