#pragma once

#include <span>
#include <string>
#include <vector>

#include "media/locator.h"

namespace pulvinar::stream {

struct Input {
  media::Locator locator;
  std::string
      name;  ///< What {name} stands for. It holds no password, and slashes only after subfolders.
  bool found = false;  ///< In a folder or by a wildcard, rather than named by the user.
};

/// An HTTP address shows only when it is open whether it is live. Until then, its ending tells.
bool may_be_live(const media::Locator& input);

/// Replaces each folder by its videos and images, and each wildcard by what it matches, in the
/// order of their names. Throws UsageError past the limits, and Error if there is nothing to read.
std::vector<Input> expand_inputs(std::span<const std::string> arguments, bool recursive = false);

}  // namespace pulvinar::stream
