#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "learn/dataset.h"
#include "models/recognition/images.h"

namespace pulvinar::learn {

/// A progress callback and a stop token, for long work.
struct ProgressAndStop {
  std::function<void(std::string_view phase, std::int64_t done, std::int64_t total,
                     std::string_view note)>
      progress = [](std::string_view, std::int64_t, std::int64_t, std::string_view) {};
  std::stop_token stop{};
};

struct Loaded {
  models::Example example;
  std::string problem;  ///< Why it could not be read, with the file's name; empty if it was.
};

/// Reads the items at `places` in parallel, and fits them to `shape`.
std::vector<Loaded> load_items(const Dataset& dataset, std::span<const int> places,
                               const models::InputShape& shape);

struct Survey {
  bool in_color = false;
  Size usual{1, 1};  ///< The commonest size, or the median if none is common.
};

/// Describes the items at `places` by a sample of them.
Survey survey_items(const Dataset& dataset, std::span<const int> places);

}  // namespace pulvinar::learn
