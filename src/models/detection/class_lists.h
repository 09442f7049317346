#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pulvinar::models {

/// "0", "1" and so on.
std::vector<std::string> numbered_classes(int count);

/// COCO's for 80 classes, or by its ids for 91; and otherwise numbers.
std::vector<std::string> usual_class_names(int count);

/// Reads the metadata `names` as Ultralytics writes it: {0: 'person', 1: "men's shoe"}. Empty if it
/// is not of that form.
std::vector<std::string> parse_class_names(std::string_view text);

}  // namespace pulvinar::models
