#include "learn/training_set.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "models/recognition/class_names.h"

namespace pulvinar::learn {
namespace {

void check_class_count(const std::vector<std::string>& classes, const DataRequest& request) {
  const std::string data = request.path.string();
  if (classes.size() == 1 && !request.classes.empty()) {
    throw UsageError(fmt::format("--classes leaves only '{}'; name at least two", classes[0]));
  }
  if (classes.size() < 2) {
    throw Error(fmt::format(
        "{} has {} to train on; give a folder with a folder of images for each of at least two "
        "classes, or with IDX files of images and labels",
        data,
        classes.empty() ? "no labelled images" : fmt::format("only the class '{}'", classes[0])));
  }
  if (classes.size() > models::kMostClasses) {
    throw Error(fmt::format("{} has {} classes; choose at most {} with --classes", data,
                            classes.size(), models::kMostClasses));
  }
}

Dataset list_labelled(const DataRequest& request) {
  Dataset dataset = list_dataset(request.path);
  if (!request.classes.empty()) dataset = only_classes(dataset, request.classes);
  check_class_count(dataset.classes, request);
  const auto loose = std::ranges::count(dataset.items, -1, &Item::label);
  if (loose > 0) {
    log::warning("leaving out {} without a class, such as {}", counted(loose, "image"),
                 std::ranges::find(dataset.items, -1, &Item::label)->name());
  }
  return dataset;
}

void check_memory(std::size_t pictures, Size size, int channels) {
  const double needed = static_cast<double>(pictures) * static_cast<double>(size.area()) * channels;
  const auto memory = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  if (needed < 0.8 * memory) return;
  throw Error(
      fmt::format("{} pictures of {}x{} take {:.1f} GB, and this machine has {:.1f}; take fewer "
                  "with --per-class",
                  pictures, size.width, size.height, needed / 1e9, memory / 1e9));
}

/// Reads those of `places` that `read` lacks. One that cannot be read loses its label. Returns how
/// many did.
int read_missing(Dataset& dataset, const std::vector<int>& places, const models::InputShape& shape,
                 std::vector<models::Example>& read, const ProgressAndStop& control) {
  constexpr std::size_t kBetweenReports = 256;
  std::vector<int> missing = places;
  std::erase_if(missing, [&](int place) { return !read[place].pixels.empty(); });
  int unreadable = 0;
  std::span<const int> rest = missing;
  while (!control.stop.stop_requested()) {
    control.progress("reading", std::ssize(places) - std::ssize(rest), std::ssize(places), "");
    if (rest.empty()) break;
    for (Loaded& loaded :
         load_items(dataset, rest.first(std::min(rest.size(), kBetweenReports)), shape)) {
      read[rest.front()] = std::move(loaded.example);
      if (!loaded.problem.empty()) {
        log::warning("left out: {}", loaded.problem);
        dataset.items[rest.front()].label = -1;
        ++unreadable;
      }
      rest = rest.subspan(1);
    }
  }
  return unreadable;
}

void warn_of(const std::vector<std::string>& classes, std::string_view trait) {
  constexpr std::size_t kNamedClasses = 8;
  if (classes.empty()) return;
  const std::size_t named = std::min(classes.size(), kNamedClasses);
  log::warning("{}: {}{}", trait, joined(std::span(classes).first(named), ", "),
               named < classes.size() ? fmt::format(" and {} more", classes.size() - named) : "");
}

/// Numbers the classes that have something to train on, and names those that have little.
void gather_examples(TrainingSet& set, const Split& split, std::vector<models::Example>& read) {
  const Dataset& dataset = set.dataset;
  std::vector<int> trained(dataset.classes.size());
  std::vector<int> tested(dataset.classes.size());
  for (const int place : split.training) ++trained[dataset.items[place].label];
  for (const int place : split.held_out) ++tested[dataset.items[place].label];

  std::vector<int> label_of;
  std::vector<std::string> empty, single, untested;
  for (std::size_t label = 0; label < trained.size(); ++label) {
    const std::string& name = dataset.classes[label];
    label_of.push_back(static_cast<int>(set.examples.classes.size()));
    (trained[label] > 0 ? set.examples.classes : empty).push_back(name);
    if (trained[label] == 1) single.push_back(name);
    if (trained[label] > 0 && tested[label] == 0 && !split.held_out.empty())
      untested.push_back(name);
  }
  warn_of(empty, "left out, with no image to train on");
  warn_of(single, "learned from only one image");
  warn_of(untested, "not in the score, with no image to hold out");

  for (const int place : split.training) {
    set.examples.each.push_back(std::move(read[place]));
    set.examples.each.back().label = label_of[dataset.items[place].label];
  }
  for (const int place : split.held_out) {
    if (trained[dataset.items[place].label] > 0) set.held_out.push_back(place);
  }
}

}  // namespace

std::optional<TrainingSet> read_training_set(const DataRequest& request,
                                             const models::Family& family,
                                             const ParameterValues& values, std::uint64_t seed,
                                             const ProgressAndStop& control) {
  TrainingSet set{list_labelled(request), {}, {}};
  Split split = split_dataset(set.dataset, request.split, seed);
  const Survey survey = survey_items(set.dataset, split.training);
  const models::InputShape shape = family.input(values, survey.in_color, survey.usual);
  check_memory(split.training.size(), shape.size_for(survey.usual), shape.channels);

  std::vector<models::Example> read(set.dataset.items.size());
  while (const int unreadable = read_missing(set.dataset, split.training, shape, read, control)) {
    set.unreadable += unreadable;
    split = split_dataset(set.dataset, request.split, seed);
  }
  if (control.stop.stop_requested()) return std::nullopt;
  set.examples.shape = shape;
  gather_examples(set, split, read);
  check_class_count(set.examples.classes, request);
  return set;
}

}  // namespace pulvinar::learn
