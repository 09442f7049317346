#include "models/recognition/class_names.h"

#include <string>

#include "core/text.h"

namespace pulvinar::models {

bool is_class_name(std::string_view name) {
  return !name.empty() && name.size() <= kLongestClassName && printable(name) == name;
}

bool is_background_name(std::string_view name) {
  constexpr std::string_view kSeparators = " _-.0123456789";
  const std::string lower = lower_case(name);
  const std::size_t first = lower.find_first_not_of(kSeparators);
  if (first == std::string::npos) return false;
  const std::string word = lower.substr(first, lower.find_first_of(kSeparators, first) - first);
  return word == "background" || word == "backgrounds" || word == "clutter";
}

}  // namespace pulvinar::models
