#pragma once

#include "reference/novelty_foreground.h"

namespace pulvinar::reference {

/// The background subtractor, for one stream.
class Novelty {
 public:
  struct Result {
    Grid map;
    bool cut = false;
  };

  Novelty(Size analysis, double hold, double tolerance);

  /// `seconds` are since the frame before.
  Result next(const CellPlanes& cells, double seconds);

 private:
  struct View {
    double age = 0;
    double lost = 0;
    double frames = 1;
    double noise = 4;
    double usual_jump = 0;
    std::array<double, 2> mean_shift{};
    std::array<double, 9> fits{};
    Light expected{};
  };

  void restart(const CellPlanes& cells);
  bool has_settled_aside(const Alignment& alignment) const;
  bool notices_jump(const Comparison& frame, double seconds);
  void remember_view(const Comparison& frame, double rate);
  void replace(const Comparison& frame, int x, int y, ClassifiedCell cell, double seconds,
               double rate, bool recolored);
  void keep_time(const Comparison& frame, int x, int y, CellClass kind, double seconds);
  void learn(const Comparison& frame, int x, int y, CellClass kind, double seconds, double rate,
             bool jumps);

  Size analysis_;
  double hold_;
  double tolerance_;
  bool first_ = true;
  View view_;
  NoveltyMemory memory_;
};

}  // namespace pulvinar::reference
