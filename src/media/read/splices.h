#pragma once

#include <cstdint>
#include <istream>
#include <optional>

namespace pulvinar::media {

/// The offset of the first splice after `begin`: a point where a transport stream replaces its
/// tracks (PIDs or codecs), as where two files were concatenated. libav cannot read across one.
///
/// It samples the file, so it may miss a short part between two with the same tracks. It finds
/// nothing in any other kind of file.
std::optional<std::int64_t> find_splice(std::istream& file, std::int64_t begin);

}  // namespace pulvinar::media
