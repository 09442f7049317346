#include "kernels/edges/hysteresis_cpu.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "kernels/edges/canny.h"

namespace pulvinar::kernels::cpu {
namespace {

using Classes = ImageView<std::uint8_t>;

/// At a border, some of the nine are given twice.
template <class Visit>
void visit_around(Classes classes, int x, int y, const Visit& visit) {
  const std::array columns{std::max(x - 1, 0), x, std::min(x + 1, classes.size.width - 1)};
  for (const int row : {std::max(y - 1, 0), y, std::min(y + 1, classes.size.height - 1)}) {
    for (const int column : columns) visit(column, row);
  }
}

bool touches_edge(Classes classes, int x, int y) {
  int all = 0;
  visit_around(classes, x, y, [&](int column, int row) { all |= classes(column, row); });
  return all == canny::kEdge;
}

}  // namespace

void grow_edges(Classes classes, int first, int end) {
  std::vector<std::array<int, 2>> fresh;
  const auto take = [&](int x, int y) {
    if (classes(x, y) != canny::kWeak) return;
    classes(x, y) = canny::kEdge;
    fresh.push_back({x, y});
  };
  for (int y = first; y < end; ++y) {
    const std::uint8_t* row = classes.row(y);
    for (int x = 0; x < classes.size.width; ++x) {
      const void* weak = std::memchr(row + x, canny::kWeak, classes.size.width - x);
      if (weak == nullptr) break;
      x = static_cast<int>(static_cast<const std::uint8_t*>(weak) - row);
      if (touches_edge(classes, x, y)) take(x, y);
      while (!fresh.empty()) {
        const auto [column, line] = fresh.back();
        fresh.pop_back();
        visit_around(classes, column, line, take);
      }
    }
  }
}

}  // namespace pulvinar::kernels::cpu
