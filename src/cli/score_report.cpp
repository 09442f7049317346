#include "cli/score_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace pulvinar::cli {
namespace {

constexpr std::size_t kRowsShown = 10;

std::string figure(std::string_view name, double value, std::string_view remark = "") {
  return fmt::format("{:21}{:.4f}{}{}\n", name, value, remark.empty() ? "" : "  ", remark);
}

/// Names come last in a row, as their width on a terminal is not known.
std::string class_rows(const learn::Scores& scores, const std::vector<std::string>& classes) {
  std::vector<std::size_t> order;
  for (std::size_t label = 0; label < classes.size(); ++label) {
    if (scores.classes[label].images > 0) order.push_back(label);
  }
  std::string text = "\nBy class:\n";
  if (order.size() > kRowsShown) {
    text = fmt::format("\nWeakest {} of {} classes:\n", kRowsShown, order.size());
    std::ranges::stable_sort(order, {},
                             [&](auto label) { return scores.classes[label].accuracy(); });
    order.resize(kRowsShown);
  }
  for (const std::size_t label : order) {
    const learn::Tally& tally = scores.classes[label];
    text += fmt::format("  {:.4f} {:>13}  {}\n", tally.accuracy(),
                        fmt::format("{}/{}", tally.correct, tally.images), classes[label]);
  }
  return text;
}

std::string confusion_rows(const learn::Scores& scores, const std::vector<std::string>& classes) {
  const std::size_t count = scores.confusions.size();
  if (count == 0) return "\nNo confusions.\n";
  std::string text = count > kRowsShown
                         ? fmt::format("\nCommonest {} of {} confusions:\n", kRowsShown, count)
                         : "\nConfusions:\n";
  for (const auto& each : std::span(scores.confusions).first(std::min(count, kRowsShown))) {
    text += fmt::format("{:8}  {} taken for {}\n", each.images, classes[each.truth],
                        classes[each.label]);
  }
  return text;
}

double known_share(const learn::Tally& tally) {
  return static_cast<double>(tally.known) / tally.images;
}

}  // namespace

std::string scores_as_text(const learn::Scores& scores, const std::vector<std::string>& classes) {
  const learn::Tally& all = scores.overall;
  std::string text = figure("accuracy", all.accuracy(),
                            fmt::format("({} of {})", all.correct, counted(all.images, "image")));
  text += figure("mean_class_accuracy", scores.mean_class_accuracy);
  if (scores.roc) {
    text += figure("eer", scores.roc->equal_error_rate) + figure("auc", scores.roc->area);
  }
  text += figure("known_share", known_share(all), "(neither background nor a stranger)");
  return text + class_rows(scores, classes) + confusion_rows(scores, classes);
}

void write_scores(JsonWriter& json, const std::optional<learn::Scores>& scores,
                  const std::vector<std::string>& classes) {
  const learn::Scores all = scores.value_or(learn::Scores{});
  const bool scored = scores.has_value();
  json.member("scored_images", all.overall.images);
  json.member_or_null("accuracy", scored, all.overall.accuracy());
  json.member_or_null("mean_class_accuracy", scored, all.mean_class_accuracy);
  json.member("eer", all.roc ? std::optional(all.roc->equal_error_rate) : std::nullopt);
  json.member("auc", all.roc ? std::optional(all.roc->area) : std::nullopt);
  json.member_or_null("known_share", scored, known_share(all.overall));
  json.key("per_class").objects(all.classes, [&](const learn::Tally& tally) {
    json.member("class", classes[&tally - all.classes.data()]).member("images", tally.images);
    json.member("correct", tally.correct).member("known", tally.known);
  });
  json.key("confusions").objects(all.confusions, [&](const learn::Confusion& each) {
    json.member("truth", classes[each.truth]).member("label", classes[each.label]);
    json.member("images", each.images);
  });
}

}  // namespace pulvinar::cli
