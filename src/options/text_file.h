#pragma once

#include <cstddef>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

namespace pulvinar::options {

/// Reads to the end of `source`, or until it has more than `limit` bytes.
std::string read_until_over(std::istream& source, std::size_t limit);

/// A text file's bytes as UTF-8 with line feeds, whether an editor saved it as UTF-8 or UTF-16,
/// with or without a byte-order mark, and with any line ends. Nothing if it is broken UTF-16. Bytes
/// of any other encoding pass through unchecked.
std::optional<std::string> to_utf8(std::string_view bytes);

}  // namespace pulvinar::options
