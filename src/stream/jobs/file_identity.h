#pragma once

#include <string>
#include <vector>

#include "media/locator.h"

namespace pulvinar::stream {

/// What stands under the names of inputs and outputs. It sees each folder of numbered images as
/// that was when it first looked.
class FileSurvey {
 public:
  /// The regular files under a name or a sequence's pattern.
  std::vector<std::string> existing_files(const media::Locator& locator);

  /// Opaque keys, of which two locators share one if writing to either would spoil the other:
  /// through any spelling of a path, symbolic and hard links, or a redirected standard stream,
  /// which is `descriptor`. There are none for what many can share, such as /dev/null.
  std::vector<std::string> identities(const media::Locator& locator, int descriptor);

 private:
  media::SequenceFinder sequences_;
};

}  // namespace pulvinar::stream
