#include "media/read/jpeg_size.h"

#include "media/read/bytes.h"

namespace pulvinar::media {

std::optional<Size> jpeg_size(std::istream& file) {
  constexpr std::uint64_t kBaseline = 0xFFC0, kProgressive = 0xFFC2, kScan = 0xFFDA;
  constexpr int kMostSegments = 256;
  if (read_at(file, 0, 2) != "\xFF\xD8") return std::nullopt;
  // A segment is a marker and a length. A frame header goes on with a depth, a height and a width.
  std::int64_t offset = 2;
  for (int segment = 0; segment < kMostSegments; ++segment) {
    const std::string start = read_at(file, offset, 9);
    const std::uint64_t marker = big_endian(start, 0, 2);
    if (marker < kBaseline || marker == kScan) break;
    if (marker <= kProgressive) {
      const Size size{static_cast<int>(big_endian(start, 7, 2)),
                      static_cast<int>(big_endian(start, 5, 2))};
      return size.area() > 0 ? std::optional(size) : std::nullopt;
    }
    offset += 2 + static_cast<std::int64_t>(big_endian(start, 2, 2));
  }
  return std::nullopt;
}

}  // namespace pulvinar::media
