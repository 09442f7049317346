#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "models/onnx/session.h"

namespace pulvinar::models {

/// "0", "1" and so on.
std::vector<std::string> numbered_classes(int count);

/// COCO's for 80 classes, or by its ids for 91; and otherwise numbers.
std::vector<std::string> usual_class_names(int count);

/// Reads a dictionary or a list, in Python's form or JSON's: {0: 'person', 1: "men's shoe"}. Empty
/// if it is neither.
std::vector<std::string> parse_class_names(std::string_view text);

/// Those of the metadata `names`, with a warning if that cannot be read.
std::vector<std::string> stated_class_names(const onnx::Session& session);

}  // namespace pulvinar::models
