#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace pulvinar::options {

/// The one of `names` that `word` is most likely a slip for, unless it is like none of them.
std::optional<std::string_view> nearest(std::string_view word,
                                        std::span<const std::string_view> names);

}  // namespace pulvinar::options
