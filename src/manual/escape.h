#pragma once

#include <string>
#include <string_view>

namespace pulvinar::manual {

/// `text`, with a backslash before each of `special`.
inline std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) != std::string_view::npos) result += '\\';
    result += letter;
  }
  return result;
}

}  // namespace pulvinar::manual
