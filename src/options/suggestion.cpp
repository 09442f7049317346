#include "options/suggestion.h"

#include <algorithm>
#include <vector>

#include "core/text.h"

namespace pulvinar::options {
namespace {

/// How many letters must be added, dropped, changed or swapped with a neighbour.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const std::size_t changed = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, changed});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

/// As "out" is of "output", and "meta" of "metadata".
bool is_part_of(std::string_view part, std::string_view whole) {
  return part.size() >= 3 && whole.find(part) != std::string_view::npos;
}

}  // namespace

std::optional<std::string_view> nearest(std::string_view word,
                                        std::span<const std::string_view> names) {
  constexpr std::size_t kLongestTypo = 64;
  const std::string typed = lower_case(word.substr(0, kLongestTypo));
  std::optional<std::string_view> best;
  std::size_t least = std::string_view::npos;
  for (const std::string_view name : names) {
    const std::size_t distance = edit_distance(typed, name);
    const bool alike = distance <= (std::min(typed.size(), name.size()) + 1) / 3 ||
                       is_part_of(typed, name) || is_part_of(name, typed);
    if (alike && distance < least) {
      best = name;
      least = distance;
    }
  }
  return best;
}

}  // namespace pulvinar::options
