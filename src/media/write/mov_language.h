#pragma once

#include <string_view>

namespace pulvinar::media {

/// libav's name for the Macintosh language that a QuickTime file stores in place of this ISO 639-2
/// code. Empty if there is none.
std::string_view mov_language(std::string_view code);

}  // namespace pulvinar::media
