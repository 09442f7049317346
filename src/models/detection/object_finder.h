#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/detection/detection_settings.h"
#include "models/detection/detector.h"
#include "models/detection/look_budget.h"
#include "models/detection/window_planner.h"
#include "models/regions/region.h"

namespace pulvinar::models {

/// One stream's objects: it says where to look, and tracks what the looks have found. Their results
/// may come some frames late. For each frame call `advance`, then `plan` unless it awaits looks.
class ObjectFinder {
 public:
  /// A still has its whole budget for one second at once.
  ObjectFinder(std::shared_ptr<const Detector> detector, DetectionSettings settings, Size picture,
               Ratio pixel_aspect, bool still);

  [[nodiscard]] float least_confidence() const { return settings_.least_confidence(); }

  void advance(const TrackerStep& step, const Grid& heat);

  /// The windows to look at in the frame of `time`. `spare` may be null.
  std::vector<Rect> plan(double time, SpareLooks* spare);

  /// Says that looks at the latest frame are on their way.
  void await_looks();

  /// Takes them, however many frames have passed. With none, they count as not made.
  void take_looks(std::vector<Look> looks);

  /// Those of the latest frame.
  [[nodiscard]] std::vector<Region> objects() const;

  /// All the places where one may be: also those of tracks that are unconfirmed or lost, and of
  /// weak detections. They are inside the picture, and not empty.
  [[nodiscard]] std::vector<Rect> suspected_boxes() const;

 private:
  static constexpr std::size_t kMostAtOnce = 64;

  /// What it takes to apply late looks as if they had come at once.
  struct Rewind {
    ObjectTracker tracker;
    std::vector<TrackerStep> steps{};
  };

  [[nodiscard]] bool is_wanted(const Detection& detection) const;

  std::shared_ptr<const Detector> detector_;
  DetectionSettings settings_;
  Size picture_;
  ObjectTracker tracker_;
  std::optional<WindowPlanner> planner_;
  std::optional<LookBudget> budget_;
  std::optional<Rewind> rewind_;
  std::size_t most_at_once_ = kMostAtOnce;
};

/// For DetectionSettings::classes; all of them for no `names`. Throws UsageError for a name that
/// the detector lacks.
std::vector<bool> choose_classes(const Detector& detector, std::span<const std::string> names);

}  // namespace pulvinar::models
