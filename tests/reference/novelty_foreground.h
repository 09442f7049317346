#pragma once

#include "reference/novelty_view.h"

/// The novelty model's class of each cell of one frame.
namespace pulvinar::reference {

/// What a stream remembers of each cell.
struct NoveltyMemory {
  explicit NoveltyMemory(Size grid);

  CellPlanes background;
  CellPlanes covered;
  Grid has_covered;
  Grid variance;
  Grid held;  ///< These four are in seconds.
  Grid still;
  Grid doubt;
  Grid colorless;
  Grid still_difference;
  Grid onsets;
};

/// A frame beside its background.
struct Comparison {
  Comparison(const NoveltyMemory& memory, const CellPlanes& frame, const Light& expected,
             double noise, double tolerance);

  [[nodiscard]] double difference(int channel, int x, int y) const {
    return observed[channel].repeated(x, y) - predicted[channel].repeated(x, y);
  }
  [[nodiscard]] double contrast(int x, int y) const;

  Alignment alignment;
  CellPlanes observed;
  Light light;
  CellPlanes predicted;
  Grid thresholds;
  GridOf<int> differs;
  GridOf<int> changed;  ///< Those that differ from a covered background too.
  GridOf<int> new_edge;
  GridOf<int> foreign;
  GridOf<int> textured;
};

enum class CellClass { background, thing, clutter, doubtful, stale, enclosed, expired };

struct ClassifiedCell {
  CellClass kind = CellClass::background;
  bool small = false;  ///< These two are of its component.
  bool large = false;
};

/// `age` is the view's, and `hold` a thing's, in seconds.
GridOf<ClassifiedCell> classify_cells(const NoveltyMemory& memory, const Comparison& frame,
                                      bool light_jumps, double age, double hold);

}  // namespace pulvinar::reference
