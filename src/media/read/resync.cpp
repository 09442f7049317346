#include "media/read/resync.h"

#include <string>

#include "media/read/bytes.h"

namespace pulvinar::media {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kFrameHeaderBytes = 12;  // All of IVF's, and enough of the others'.

/// The first offset for which `begins_frame(header, offset)` holds.
template <class Test>
std::optional<std::int64_t> search(std::istream& file, std::int64_t from, Test begins_frame) {
  constexpr std::int64_t kBlockBytes = 1 << 16;
  for (;; from += kBlockBytes) {
    const std::string block = read_at(file, from, kBlockBytes + kFrameHeaderBytes - 1);
    if (block.size() < kFrameHeaderBytes) return std::nullopt;
    for (std::size_t at = 0; at + kFrameHeaderBytes <= block.size(); ++at) {
      const std::int64_t offset = from + static_cast<std::int64_t>(at);
      if (begins_frame(std::string_view(block).substr(at, kFrameHeaderBytes), offset))
        return offset;
    }
  }
}

bool leads_to_ivf_frames(std::istream& file, std::int64_t file_bytes, std::string header,
                         std::int64_t offset) {
  constexpr int kWitnesses = 2;
  constexpr std::uint64_t kLatestTime = std::uint64_t{1} << 40U;
  constexpr std::uint64_t kLongestStep = std::uint64_t{1} << 24U;
  for (int i = 0; i < kWitnesses; ++i) {
    const std::uint64_t bytes = little_endian(header, 0, 4);
    const std::uint64_t time = little_endian(header, 4, 8);
    offset += static_cast<std::int64_t>(kFrameHeaderBytes + bytes);
    if (bytes == 0 || time > kLatestTime || offset > file_bytes) return false;
    if (offset == file_bytes) return true;
    header = read_at(file, offset, kFrameHeaderBytes);
    if (little_endian(header, 4, 8) - time > kLongestStep) return false;
  }
  return true;
}

}  // namespace

std::optional<std::int64_t> find_y4m_frame(std::istream& file, std::int64_t from) {
  return search(file, from, [](std::string_view header, std::int64_t) {
    return header.starts_with("FRAME\n") || header.starts_with("FRAME ");
  });
}

std::optional<std::int64_t> find_gif_frame(std::istream& file, std::int64_t from) {
  // A graphic control block, and then an image.
  return search(file, from, [](std::string_view header, std::int64_t) {
    return header.starts_with("\x21\xf9\x04") && header.substr(7, 2) == "\0,"sv;
  });
}

std::optional<std::int64_t> find_ivf_frame(std::istream& file, std::int64_t from) {
  const std::int64_t file_bytes = size_of(file);
  return search(file, from, [&](std::string_view header, std::int64_t offset) {
    return leads_to_ivf_frames(file, file_bytes, std::string(header), offset);
  });
}

}  // namespace pulvinar::media
