#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "models/avc/program.h"
#include "models/recognition/family.h"

namespace pulvinar::models::avc {

struct SearchSettings {
  bool genetic = true;  ///< Or else every program is drawn at random.
  int programs = 0;     ///< How many are tried in all.
  int population = 0;
};

/// A value for each program: the higher, the better.
using FitnessFunction = std::function<std::vector<float>(std::span<const Program>)>;

/// The best program that was tried, or none if `training` was stopped.
std::optional<Program> search(const SearchSettings& settings, const FitnessFunction& fitness_of,
                              const Training& training);

}  // namespace pulvinar::models::avc
