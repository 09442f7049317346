#include "reference/novelty_foreground.h"

#include <cmath>

namespace pulvinar::reference {
namespace {

using Cell = std::array<int, 2>;

constexpr std::array<Cell, 4> kSides{{{-1, 0}, {1, 0}, {0, -1}, {0, 1}}};

double unexplained_gradient(const Grid& observed, const Grid& predicted, int x, int y) {
  const auto along = [&](int dx, int dy) {
    const auto step = [&](const Grid& grid) {
      return grid.repeated(x + dx, y + dy) - grid.repeated(x - dx, y - dy);
    };
    return std::abs(step(observed) - 1.1 * step(predicted)) - 0.6 * std::abs(step(predicted));
  };
  return std::max(along(1, 0), along(0, 1));
}

double outside_range(const Grid& observed, const Grid& predicted, int x, int y) {
  double low = predicted(x, y);
  double high = low;
  for (int i = 0; i < 25; ++i) {
    low = std::min(low, predicted.repeated(x + i % 5 - 2, y + i / 5 - 2));
    high = std::max(high, predicted.repeated(x + i % 5 - 2, y + i / 5 - 2));
  }
  return std::max({low - observed(x, y), observed(x, y) - high, 0.0});
}

bool is_enclosed_by_edges(const Comparison& frame, int x, int y) {
  const Size size = frame.changed.size;
  double closed = 0;
  for (const auto& [dx, dy] : kSides) {
    for (int i = x + dx, j = y + dy;; i += dx, j += dy) {
      const bool beyond = i < 0 || j < 0 || i >= size.width || j >= size.height;
      if (!beyond && frame.changed(i, j) != 0 && frame.new_edge(i, j) == 0) continue;
      closed += beyond ? 0.5 : frame.changed(i, j);
      break;
    }
  }
  return closed >= 3;
}

/// Takes the component of a cell out of `left`.
std::vector<Cell> take_component(GridOf<int>& left, int x, int y) {
  std::vector<Cell> cells{{x, y}};
  left(x, y) = 0;
  for (std::size_t next = 0; next < cells.size(); ++next) {
    for (int i = 0; i < 9; ++i) {
      const Cell other{cells[next][0] + i % 3 - 1, cells[next][1] + i / 3 - 1};
      if (left.or_zero(other[0], other[1]) == 0) continue;
      left(other[0], other[1]) = 0;
      cells.push_back(other);
    }
  }
  return cells;
}

/// One component of the foreground.
class Area {
 public:
  Area(const NoveltyMemory& memory, const Comparison& frame, const GridOf<int>& foreground,
       const std::vector<Cell>& cells)
      : memory_(memory), frame_(frame), foreground_(foreground), cells_(cells) {}

  [[nodiscard]] double size() const {
    return static_cast<double>(cells_.size()) / static_cast<double>(foreground_.size.area());
  }

  template <class Holds>
  [[nodiscard]] double count(const Holds& holds) const {
    return std::ranges::count_if(cells_, [&](Cell cell) { return holds(cell[0], cell[1]); });
  }

  template <class Holds>
  [[nodiscard]] double share(const Holds& holds) const {
    return count(holds) / static_cast<double>(cells_.size());
  }

  [[nodiscard]] bool still(int x, int y) const { return memory_.still.repeated(x, y) >= 0.4; }

  [[nodiscard]] double old_share() const {
    return share([&](int x, int y) { return memory_.held(x, y) > 0; });
  }

  /// Whether every cell's background seems wrong.
  [[nodiscard]] bool seems_stale() const {
    const double newness = outline(false).newness;
    const double revealed = share(
        [&](int x, int y) { return still(x, y) && memory_.held(x, y) > memory_.still(x, y) + 3; });
    const bool frozen = share([&](int x, int y) { return still(x, y); }) > 0.97;
    const bool old_edges = size() >= 0.01 ? newness < 0.05 && frozen : newness < 0.25;
    return newness < -0.25 || is_soft() || keeps_texture() || (revealed > 0.7 && old_edges);
  }

  [[nodiscard]] bool has_still_ghost() const {
    const Outline own = outline(true);
    return own.open > own.moving && own.newness < -0.15;
  }

  [[nodiscard]] bool is_rearranged() const {
    if (size() >= 0.01 && share([&](int x, int y) { return inner(x, y); }) > 0.6) return false;
    const double foreign = share([&](int x, int y) { return frame_.foreign(x, y) != 0; });
    if (share([&](int x, int y) { return still(x, y); }) > 0.8) return foreign < 0.35;
    return foreign < (old_share() > 0.5 ? 0.05 : 0.15);
  }

  [[nodiscard]] bool is_restless(double age) const {
    const auto restless = [&](int x, int y) {
      double most = memory_.onsets(x, y);
      for (const auto& [dx, dy] : kSides) {
        most = std::max(most, memory_.onsets.repeated(x + 2 * dx, y + 2 * dy));
      }
      return most > 1.2 + 0.3 * std::min(age, 5.0);
    };
    return size() < 0.003 && share(restless) > 0.5;
  }

 private:
  struct Outline {
    int open = 0;
    int moving = 0;
    double newness = 0;
  };

  [[nodiscard]] bool has(int x, int y) const { return foreground_.repeated(x, y) != 0; }

  [[nodiscard]] bool inner(int x, int y) const {
    return has(x - 1, y) && has(x + 1, y) && has(x, y - 1) && has(x, y + 1);
  }

  [[nodiscard]] bool is_soft() const {
    double peak = 0;
    double steepest = 0;
    for (const auto& [x, y] : cells_) {
      peak = std::max(peak, frame_.contrast(x, y));
      if (frame_.new_edge(x, y) == 0) continue;
      steepest =
          std::max({steepest, std::abs(frame_.contrast(x + 1, y) - frame_.contrast(x - 1, y)),
                    std::abs(frame_.contrast(x, y + 1) - frame_.contrast(x, y - 1))});
    }
    return std::round(steepest) < 0.4 * std::round(peak);
  }

  [[nodiscard]] bool keeps_texture() const {
    const auto textured = [&](int x, int y) { return inner(x, y) && frame_.textured(x, y) != 0; };
    const auto lost = [&](int x, int y) { return textured(x, y) && frame_.new_edge(x, y) != 0; };
    return count(textured) >= 10 && share(textured) > 0.03 && count(lost) < count(textured) / 4;
  }

  [[nodiscard]] double newness_of_side(int x, int y, int dx, int dy) const {
    const int depth = !has(x - dx, y - dy) ? 0 : has(x - 2 * dx, y - 2 * dy) ? 2 : 1;
    const Cell inside{x - depth * dx, y - depth * dy};
    if (2 * frame_.contrast(x + dx, y + dy) >= frame_.contrast(inside[0], inside[1])) return 0;
    const auto edge = [&](const CellPlanes& picture) {
      double sum = 0;
      for (const Grid& plane : picture) {
        sum += std::abs(plane.repeated(inside[0], inside[1]) - plane.repeated(x + dx, y + dy));
      }
      return sum;
    };
    const double observed = edge(frame_.observed);
    const double predicted = edge(frame_.predicted);
    return (observed - predicted) / (observed + predicted + 8);
  }

  [[nodiscard]] Outline outline(bool only_still) const {
    Outline found;
    for (const auto& [x, y] : cells_) {
      if (only_still && !still(x, y)) continue;
      for (const auto& [dx, dy] : kSides) {
        if (has(x + dx, y + dy)) {
          found.moving += static_cast<int>(!still(x + dx, y + dy));
        } else if (!has(x + 2 * dx, y + 2 * dy) && !has(x + 3 * dx, y + 3 * dy)) {
          ++found.open;
          found.newness += newness_of_side(x, y, dx, dy);
        }
      }
    }
    found.newness /= found.open + 4;
    return found;
  }

  const NoveltyMemory& memory_;
  const Comparison& frame_;
  const GridOf<int>& foreground_;
  const std::vector<Cell>& cells_;
};

void mark_enclosed(const NoveltyMemory& memory, const Comparison& frame,
                   GridOf<ClassifiedCell>& classified) {
  const auto standing = GridOf<int>::make(classified.size, [&](int x, int y) {
    return classified(x, y).large && memory.held(x, y) > 0.5 && memory.doubt(x, y) == 0;
  });
  for (int y = 0; y < classified.size.height; ++y) {
    for (int x = 0; x < classified.size.width; ++x) {
      ClassifiedCell& own = classified(x, y);
      if (frame.changed(x, y) == 0 || own.large || own.kind == CellClass::thing) continue;
      std::array<bool, 4> met{};
      for (int side = 0; side < 4; ++side) {
        for (int step = 1; step <= 10; ++step) {
          met[side] |=
              standing.or_zero(x + step * kSides[side][0], y + step * kSides[side][1]) != 0;
        }
      }
      if ((met[0] && met[1]) || (met[2] && met[3])) own = {CellClass::enclosed};
    }
  }
}

}  // namespace

NoveltyMemory::NoveltyMemory(Size grid) : has_covered(grid) {
  variance = held = still = doubt = colorless = still_difference = onsets = has_covered;
  background = covered = {held, held, held};
}

double Comparison::contrast(int x, int y) const {
  return std::abs(difference(0, x, y)) + std::abs(difference(1, x, y)) +
         std::abs(difference(2, x, y));
}

Comparison::Comparison(const NoveltyMemory& memory, const CellPlanes& frame, const Light& expected,
                       double noise, double tolerance)
    : alignment(align(memory.background[0], memory.held, frame[0])),
      thresholds(frame[0].size),
      differs(frame[0].size) {
  const Size grid = frame[0].size;
  for (int c = 0; c < 3; ++c) {
    observed[c] = Grid::make(
        grid, [&](int x, int y) { return bilinear(frame[c], x + alignment.x, y + alignment.y); });
  }
  light = fit_light(memory.background, observed, memory.held, alignment, expected);
  for (int c = 0; c < 3; ++c) {
    predicted[c] = Grid::make(grid, [&](int x, int y) {
      if (c > 0 && memory.colorless(x, y) > 0) return observed[c](x, y);
      return light(c, memory.background[c](x, y));
    });
  }
  changed = new_edge = foreign = textured = differs;
  const double color = tolerance * (8 + 2 * noise);
  const Grid& luma = memory.background[0];
  for (int i = 0; i < grid.area(); ++i) {
    const int x = i % grid.width;
    const int y = i / grid.width;
    const double least = tolerance * (5 + 2.5 * noise + 0.05 * predicted[0](x, y));
    const double edge = std::abs(luma.repeated(x + 1, y) - luma.repeated(x - 1, y)) +
                        std::abs(luma.repeated(x, y + 1) - luma.repeated(x, y - 1));
    const double threshold = thresholds(x, y) =
        std::max(least + edge / 10, 2.5 * tolerance * std::sqrt(memory.variance(x, y)));
    const auto exceeds = [&](const auto& measure, double of_luma, double of_color) {
      return measure(0) > of_luma || measure(1) + measure(2) > of_color;
    };
    const auto change = [&](int c) { return std::abs(difference(c, x, y)); };
    const auto from_covered = [&](int c) {
      return std::abs(observed[c](x, y) - light(c, memory.covered[c](x, y)));
    };
    differs(x, y) =
        alignment.shows(grid, x, y) && exceeds(change, threshold, color * threshold / least);
    changed(x, y) = differs(x, y) != 0 &&
                    (memory.has_covered(x, y) == 0 || exceeds(from_covered, threshold, color));
    if (changed(x, y) == 0) continue;
    new_edge(x, y) = exceeds(
        [&](int c) { return unexplained_gradient(observed[c], predicted[c], x, y); }, least, color);
    foreign(x, y) = exceeds([&](int c) { return outside_range(observed[c], predicted[c], x, y); },
                            least, color);
    textured(x, y) = edge > 2 * least;
  }
}

GridOf<ClassifiedCell> classify_cells(const NoveltyMemory& memory, const Comparison& frame,
                                      bool light_jumps, double age, double hold) {
  using enum CellClass;
  const Size grid = frame.changed.size;
  const auto foreground = GridOf<int>::make(grid, [&](int x, int y) {
    return frame.changed(x, y) != 0 &&
           (frame.new_edge(x, y) != 0 || is_enclosed_by_edges(frame, x, y));
  });
  GridOf<ClassifiedCell> classified(grid);
  GridOf<int> left = foreground;
  for (int i = 0; i < grid.area(); ++i) {
    if (left.values[i] == 0) continue;
    const std::vector<Cell> cells = take_component(left, i % grid.width, i / grid.width);
    const Area area(memory, frame, foreground, cells);
    const bool sudden = area.old_share() < 0.3 || area.size() * (1 - area.old_share()) > 0.02;
    const bool seems_stale = area.seems_stale();
    const bool still_ghost = area.has_still_ghost();
    const bool too_old = area.share([&](int x, int y) { return memory.held(x, y) >= hold; }) > 0.5;
    const bool restless = area.is_restless(age);
    const bool rearranged = area.is_rearranged();
    const auto class_at = [&](int x, int y) {
      if (light_jumps && sudden && memory.held(x, y) == 0) return stale;
      if (seems_stale || (still_ghost && area.still(x, y))) {
        const bool sure = memory.doubt(x, y) >= std::min(0.3 * memory.still(x, y), 2.0);
        return sure && area.still(x, y) ? stale : doubtful;
      }
      if (too_old) return expired;
      if (restless) return clutter;
      if (rearranged) return memory.still(x, y) > 1 ? stale : clutter;
      return thing;
    };
    for (const auto& [x, y] : cells)
      classified(x, y) = {class_at(x, y), area.size() < 0.003, area.size() >= 0.01};
  }
  mark_enclosed(memory, frame, classified);
  return classified;
}

}  // namespace pulvinar::reference
