#pragma once

#include <cstddef>
#include <string_view>

namespace pulvinar::models {

/// All pairs of classes have a classifier each, so the cost grows with the square of this.
inline constexpr std::size_t kMostClasses = 2048;

inline constexpr std::size_t kLongestClassName = 1024;

/// One line of UTF-8 that is not empty, and has no control characters.
bool is_class_name(std::string_view name);

/// Whether it is such as "background", "Clutter" or "BACKGROUND_Google".
bool is_background_name(std::string_view name);

}  // namespace pulvinar::models
