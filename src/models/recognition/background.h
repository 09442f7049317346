#pragma once

#include <memory>
#include <string>
#include <vector>

#include "models/recognition/recogniser.h"

namespace pulvinar::models {

/// Wraps a recogniser so that the classes `names` are reported as not `known`. So are classes that
/// it learns later, if `is_background_name` holds for them.
std::shared_ptr<const Recogniser> with_background(std::shared_ptr<const Recogniser> recogniser,
                                                  std::vector<std::string> names);

/// Those names, or none if it did not come from `with_background`.
std::vector<std::string> background_of(const Recogniser& recogniser);

}  // namespace pulvinar::models
