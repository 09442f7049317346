#include "models/detection/assignment.h"

#include <algorithm>
#include <limits>
#include <tuple>

namespace pulvinar::models {

// The Hungarian method, by shortest augmenting paths. Spare columns of no gain let each row have
// one.
std::vector<std::pair<int, int>> best_assignment(ImageView<const float> gains) {
  constexpr int kNone = -1;
  const int rows = gains.size.height;
  const int columns = std::max(gains.size.width, rows);
  const auto cost = [&](int row, int column) {
    return column < gains.size.width ? -std::max<double>(gains(column, row), 0) : 0;
  };
  const int start = columns;  // One more, from which each search sets out.
  std::vector<double> row_price(rows);
  std::vector<double> column_price(columns + 1);
  std::vector<int> row_of(columns + 1, kNone);
  std::vector<int> came_from(columns + 1);
  for (int added = 0; added < rows; ++added) {
    std::vector<double> slack(columns + 1, std::numeric_limits<double>::infinity());
    std::vector<bool> reached(columns + 1);
    row_of[start] = added;
    int column = start;
    while (row_of[column] != kNone) {
      reached[column] = true;
      const int row = row_of[column];
      int nearest = start;
      for (int next = 0; next < columns; ++next) {
        if (reached[next]) continue;
        const double reduced = cost(row, next) - row_price[row] - column_price[next];
        if (reduced < slack[next])
          std::tie(slack[next], came_from[next]) = std::pair(reduced, column);
        // Most gains are 0, and among equals a free column ends the search.
        if (slack[next] < slack[nearest] ||
            (slack[next] == slack[nearest] && row_of[next] == kNone))
          nearest = next;
      }
      const double step = slack[nearest];
      for (int each = 0; each <= columns; ++each) {
        if (reached[each]) row_price[row_of[each]] += step;
        (reached[each] ? column_price[each] : slack[each]) -= step;
      }
      column = nearest;
    }
    for (; column != start; column = came_from[column]) row_of[column] = row_of[came_from[column]];
  }

  std::vector<std::pair<int, int>> pairs;
  for (int column = 0; column < columns; ++column) {
    const int row = row_of[column];
    if (row != kNone && cost(row, column) < 0) pairs.emplace_back(row, column);
  }
  return pairs;
}

}  // namespace pulvinar::models
