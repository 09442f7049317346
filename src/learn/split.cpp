#include "learn/split.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <utility>

#include "learn/fingerprint.h"

namespace pulvinar::learn {
namespace {

/// Each item's sort key and index. The key is a hash of its name, so that, unlike a shuffle, the
/// order of the others survives when a file is added or proves unreadable.
using KeyedItems = std::vector<std::pair<std::uint64_t, int>>;

std::uint64_t sort_key(const Item& item, const std::string& class_name, std::uint64_t seed) {
  return Fingerprint()
      .add(seed)
      .add(class_name)
      .add(std::filesystem::path(item.file).filename().string())
      .add(item.index)
      .value();
}

}  // namespace

Split split_dataset(const Dataset& dataset, const SplitRule& rule, std::uint64_t seed) {
  std::vector<KeyedItems> pools(dataset.classes.size());
  std::vector<KeyedItems> own_tests(dataset.classes.size());
  for (int index = 0; const Item& item : dataset.items) {
    if (item.label >= 0) {
      (item.held_out ? own_tests : pools)[item.label].emplace_back(
          sort_key(item, dataset.classes[item.label], seed), index);
    }
    ++index;
  }

  constexpr int kNoLimit = std::numeric_limits<int>::max();
  const bool uses_own_tests = !rule.holdout && dataset.has_held_out();
  const double share =
      rule.holdout.value_or(uses_own_tests || rule.per_class ? 0 : SplitRule::kUsualHoldout);
  Split split;
  for (std::size_t label = 0; label < pools.size(); ++label) {
    KeyedItems& pool = pools[label];
    std::ranges::sort(pool);
    const auto count = static_cast<int>(pool.size());
    const int reserved =
        std::min(static_cast<int>(std::lround(count * share)), std::max(count - 1, 0));
    const int trained = std::min(count - reserved, rule.per_class.value_or(kNoLimit));
    for (int i = 0; i < trained; ++i) split.training.push_back(pool[i].second);

    KeyedItems tests =
        uses_own_tests
            ? own_tests[label]
            : KeyedItems(pool.end() - (rule.holdout ? reserved : count - trained), pool.end());
    std::ranges::sort(tests);
    tests.resize(std::min<std::size_t>(tests.size(), rule.most_tests.value_or(kNoLimit)));
    for (const auto& [key, index] : tests) split.held_out.push_back(index);
  }
  std::ranges::sort(split.training);
  std::ranges::sort(split.held_out);
  return split;
}

}  // namespace pulvinar::learn
