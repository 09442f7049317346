#pragma once

#include <optional>
#include <span>
#include <vector>

#include "models/detection/object_tracker.h"
#include "models/regions/grid.h"

namespace pulvinar::models {

/// Chooses the windows that a detector looks at. A window is worth the doubt about the tracks that
/// it would show, and the attention that its area has drawn since it was last seen as sharply.
class WindowPlanner {
 public:
  /// `input` is the detector's.
  WindowPlanner(Size picture, Ratio pixel_aspect, Size input);

  /// For each frame in turn. `heat` is from 0 to 1, and covers the picture.
  void observe(const TrackerStep& step, const Grid& heat, std::span<const TrackUncertainty> tracks);

  /// The best window for the latest frame, unless none is worth a look. It counts as seen from here
  /// on, and lowers the doubts that it will settle.
  std::optional<Rect> next_window(std::span<TrackUncertainty> tracks);

 private:
  /// Windows of one size. Each level's are smaller than the last's, so they show smaller things.
  struct Level {
    Size window;
    float scale = 1;
    Grid attention;  ///< What each cell has drawn since it was seen at this level, or a finer one.
    Grid neglect;    ///< The same that it gains by time alone.
  };

  struct Choice {
    float worth = 0;
    std::size_t level = 0;
    Rect window;
  };

  void start_shot();
  Grid unexplained_heat(const FrameMotion& motion, const Grid& heat,
                        std::span<const TrackUncertainty> tracks, float seconds);
  [[nodiscard]] Rect cells_in(Rect window) const;
  [[nodiscard]] float settled_share(const Box& box, Rect window, float scale) const;
  [[nodiscard]] Choice best_of(std::size_t level, const Grid& sums,
                               std::span<const TrackUncertainty> tracks) const;

  Size picture_;
  Size grid_;
  std::vector<Level> levels_;
  Grid usual_heat_;  ///< Something is always the most salient, even in an empty room.
  std::optional<double> time_;
};

}  // namespace pulvinar::models
