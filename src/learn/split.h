#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "learn/dataset.h"

namespace pulvinar::learn {

struct SplitRule {
  static constexpr double kUsualHoldout = 0.2;

  std::optional<int> per_class{};   ///< The most pictures of a class to train on.
  std::optional<int> most_tests{};  ///< The most to hold out.

  /// The share of each class that is held out. Without it, that is the data's own test set, or else
  /// what `per_class` leaves, or else the usual share.
  std::optional<double> holdout{};
};

/// Indices of a Dataset's items, in rising order.
struct Split {
  std::vector<int> training;
  std::vector<int> held_out;
};

/// Leaves out the items that have no label. Each class keeps a picture to train on. A class's split
/// depends only on its name, its pictures and the seed; and when one picture loses its label, at
/// most two others move.
Split split_dataset(const Dataset& dataset, const SplitRule& rule, std::uint64_t seed);

}  // namespace pulvinar::learn
