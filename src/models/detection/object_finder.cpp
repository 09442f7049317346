#include "models/detection/object_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.h"

namespace pulvinar::models {

ObjectFinder::ObjectFinder(std::shared_ptr<const Detector> detector, DetectionSettings settings,
                           Size picture, Ratio pixel_aspect, bool still)
    : detector_(std::move(detector)),
      settings_(std::move(settings)),
      picture_(picture),
      tracker_(picture, settings_.confidence) {
  constexpr double kUsualBudget = 10;
  if (settings_.on == DetectOn::attention) {
    planner_.emplace(picture, pixel_aspect, detector_->layout.input.size);
  }
  if (settings_.sees_every_frame()) return;
  const double rate = settings_.budget.value_or(kUsualBudget);
  budget_.emplace(rate, still ? std::max(rate, 1.0) : 1);
}

void ObjectFinder::advance(const TrackerStep& step, const Grid& heat) {
  tracker_.predict(step);
  if (rewind_) rewind_->steps.push_back(step);
  if (planner_) planner_->observe(step, heat, tracker_.doubts());
}

std::vector<Rect> ObjectFinder::plan(double time, SpareLooks* spare) {
  const Rect whole{0, 0, picture_.width, picture_.height};
  if (!budget_) return {whole};
  budget_->earn(time, spare);
  std::vector<TrackUncertainty> doubts = tracker_.doubts();
  std::vector<Rect> windows;
  while (windows.size() < (planner_ ? most_at_once_ : 1) && budget_->can_spend(spare)) {
    const std::optional<Rect> window = planner_ ? planner_->next_window(doubts) : whole;
    if (!window || std::ranges::count(windows, *window) > 0) break;
    windows.push_back(*window);
    budget_->spend();
  }
  return windows;
}

void ObjectFinder::await_looks() {
  rewind_ = {tracker_};
}

bool ObjectFinder::is_wanted(const Detection& detection) const {
  const Point middle = detection.box.centre();
  const auto hides = [&](const Shape& mask) {
    return contains(mask, {middle.x / picture_.width, middle.y / picture_.height});
  };
  return detection.confidence >= least_confidence() && settings_.classes[detection.label] &&
         std::ranges::none_of(settings_.masks, hides);
}

void ObjectFinder::take_looks(std::vector<Look> looks) {
  for (Look& look : looks) {
    std::erase_if(look.detections, [&](const Detection& each) { return !is_wanted(each); });
  }
  Rewind rewind = *std::exchange(rewind_, std::nullopt);
  // A frame's looks come back together, so many of them would all be late.
  constexpr double kLateSeconds = 0.3;
  const bool is_late =
      !rewind.steps.empty() && rewind.steps.back().time - rewind.steps.front().time > kLateSeconds;
  most_at_once_ = is_late ? std::max<std::size_t>(looks.size() / 2, 1)
                          : std::min(most_at_once_ + 1, kMostAtOnce);
  tracker_ = std::move(rewind.tracker);
  tracker_.correct(looks);
  for (const TrackerStep& step : rewind.steps) tracker_.predict(step);
}

std::vector<Region> ObjectFinder::objects() const {
  std::vector<Region> regions;
  for (const auto& [id, found, velocity] : tracker_.objects()) {
    regions.push_back({.id = id,
                       .box = found.box.pixels_in(picture_),
                       .score = found.confidence,
                       .velocity = velocity,
                       .detected_as = detector_->layout.classes[found.label]});
  }
  return regions;
}

std::vector<Rect> ObjectFinder::suspected_boxes() const {
  std::vector<Rect> boxes;
  for (const Box& box : tracker_.suspected_boxes()) boxes.push_back(box.pixels_in(picture_));
  return boxes;
}

std::vector<bool> choose_classes(const Detector& detector, std::span<const std::string> names) {
  constexpr std::size_t kMostShown = 100;
  std::vector<std::string> classes = detector.layout.classes;
  std::vector<bool> chosen;
  for (const std::string& each : classes) {
    chosen.push_back(names.empty() || std::ranges::count(names, each) > 0);
  }
  std::erase(classes, "");
  for (const std::string& name : names) {
    if (std::ranges::count(classes, name) > 0) continue;
    classes.resize(std::min(classes.size(), kMostShown));
    throw UsageError(fmt::format("--detect-classes: {} has no class '{}'; choose among {}",
                                 detector.file.string(), name, fmt::join(classes, ", ")));
  }
  return chosen;
}

}  // namespace pulvinar::models
