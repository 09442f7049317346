#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace pulvinar::options {

/// The one of `names` that `word` is most likely a typo of, if any is close.
std::optional<std::string_view> nearest(std::string_view word,
                                        std::span<const std::string_view> names);

}  // namespace pulvinar::options
