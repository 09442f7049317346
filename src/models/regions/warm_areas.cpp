#include "models/regions/warm_areas.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>

namespace pulvinar::models {
namespace {

class AreaFinder {
 public:
  AreaFinder(const Grid& heat, float threshold)
      : heat_(heat), threshold_(threshold), taken_(heat.cells.size()) {}

  [[nodiscard]] bool is_free_and_warm(int cell) const {
    return heat_.cells[cell] > threshold_ && taken_[cell] == 0;
  }

  WarmArea flood(int seed) {
    constexpr float kFar = std::numeric_limits<float>::max();
    WarmArea area{{kFar, kFar, 0, 0}};
    const auto [width, height] = heat_.size;
    take(seed);
    while (!pending_.empty()) {
      const int cell = pending_.back();
      pending_.pop_back();
      const int x = cell % width;
      const int y = cell / width;
      const Point centre{static_cast<float>(x) + 0.5F, static_cast<float>(y) + 0.5F};
      CellBox& box = area.box;
      box.left = std::min(box.left, centre.x - spread(cell, -1, x > 0));
      box.right = std::max(box.right, centre.x + spread(cell, 1, x < width - 1));
      box.top = std::min(box.top, centre.y - spread(cell, -width, y > 0));
      box.bottom = std::max(box.bottom, centre.y + spread(cell, width, y < height - 1));
      area.peak = std::max(area.peak, heat_.cells[cell]);
    }
    return area;
  }

 private:
  void take(int cell) {
    taken_[cell] = 1;
    pending_.push_back(cell);
  }

  /// Adds the neighbour at `step` if it is above the threshold. Returns how far the area extends
  /// towards it.
  float spread(int cell, int step, bool has_neighbour) {
    if (!has_neighbour) return 0.5F;
    if (is_free_and_warm(cell + step)) take(cell + step);
    const float here = heat_.cells[cell];
    const float there = heat_.cells[cell + step];
    return there > threshold_ ? 0 : (here - threshold_) / (here - there);
  }

  const Grid& heat_;
  float threshold_;
  std::vector<std::uint8_t> taken_;
  std::vector<int> pending_;
};

}  // namespace

std::vector<WarmArea> find_warm_areas(const Grid& heat, float threshold) {
  AreaFinder finder(heat, threshold);
  std::vector<WarmArea> areas;
  for (int cell = 0; cell < heat.size.area(); ++cell) {
    if (finder.is_free_and_warm(cell)) areas.push_back(finder.flood(cell));
  }
  std::ranges::stable_sort(areas, std::greater(), &WarmArea::peak);
  return areas;
}

}  // namespace pulvinar::models
