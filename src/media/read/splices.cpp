#include "media/read/splices.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>

#include "media/read/bytes.h"

namespace pulvinar::media {
namespace {

constexpr char kSyncByte = 0x47;
constexpr int kPacketBytes = 188;
constexpr int kStampBytes = 4;  // Camcorders and Blu-ray discs put these before each packet.
constexpr int kChecksumBytes = 4;
constexpr std::uint64_t kPidMask = 0x1fff;
constexpr std::uint64_t kLengthMask = 0xfff;
constexpr char kAssociationTable = 0;
constexpr char kProgramMapTable = 2;

using TrackSet = std::set<std::pair<std::uint64_t, char>>;  // PID and stream type.

struct ProgramMap {
  std::int64_t offset = 0;
  TrackSet tracks;
};

/// 188 or 192, or 0 if these bytes do not begin a transport stream.
int packet_spacing(std::string_view head) {
  constexpr std::size_t kWitnesses = 4;
  for (const std::size_t spacing : {kPacketBytes, kPacketBytes + kStampBytes}) {
    for (std::size_t first = 0; first < spacing; ++first) {
      std::size_t count = 0;
      while (big_endian(head, first + count * spacing, 1) == kSyncByte) ++count;
      if (count >= kWitnesses) return static_cast<int>(spacing);
    }
  }
  return 0;
}

/// libav has this CRC too, but the parsers are fuzzed without libav.
bool is_intact(std::string_view section) {
  constexpr std::uint32_t kPolynomial = 0x04c11db7;
  std::uint32_t sum = UINT32_MAX;
  for (const unsigned char byte : section) {
    sum ^= std::uint32_t{byte} << 24U;
    for (int bit = 0; bit < 8; ++bit) sum = sum << 1U ^ (sum >> 31U) * kPolynomial;
  }
  return sum == 0;
}

/// The body of the table in this packet. Empty unless it is of that kind, whole and intact.
std::string_view table_in(std::string_view packet, std::uint64_t pid, char kind) {
  constexpr std::uint64_t kStartsUnit = 0x4000;
  constexpr unsigned kHasAdaptation = 0x20;
  constexpr std::size_t kHeaderBytes = 8;
  if ((big_endian(packet, 1, 2) & (kStartsUnit | kPidMask)) != (kStartsUnit | pid)) return {};
  std::size_t at = 4;
  if ((big_endian(packet, 3, 1) & kHasAdaptation) != 0) at += 1 + big_endian(packet, at, 1);
  at += 1 + big_endian(packet, at, 1);
  const std::size_t length = 3 + (big_endian(packet, at + 1, 2) & kLengthMask);
  if (length < kHeaderBytes + kChecksumBytes || at + length > packet.size()) return {};
  if (packet[at] != kind || !is_intact(packet.substr(at, length))) return {};
  return packet.substr(at + kHeaderBytes, length - kHeaderBytes - kChecksumBytes);
}

std::optional<std::uint64_t> first_program_pid(std::string_view associations) {
  for (std::size_t at = 0; at + 4 <= associations.size(); at += 4) {
    if (big_endian(associations, at, 2) != 0) return big_endian(associations, at + 2, 2) & kPidMask;
  }
  return std::nullopt;
}

TrackSet tracks_in(std::string_view map) {
  TrackSet tracks;
  for (std::size_t at = 4 + (big_endian(map, 2, 2) & kLengthMask); at + 5 <= map.size();
       at += 5 + (big_endian(map, at + 3, 2) & kLengthMask)) {
    tracks.emplace(big_endian(map, at + 1, 2) & kPidMask, map[at]);
  }
  return tracks;
}

/// The first list, from `begin` on, of the tracks of the first program.
std::optional<ProgramMap> next_program_map(std::istream& file, std::int64_t begin) {
  constexpr std::int64_t kBlockBytes = 1 << 14;
  constexpr std::int64_t kFurthest = 4 << 20;
  std::optional<std::uint64_t> map_pid;
  std::int64_t offset = 0;
  for (std::int64_t from = begin; from < begin + kFurthest; from += kBlockBytes) {
    const std::string block = read_at(file, from, kBlockBytes + kPacketBytes);
    if (block.empty()) break;
    for (std::size_t at = block.find(kSyncByte); at < kBlockBytes;
         at = block.find(kSyncByte, at + 1)) {
      const std::string_view packet = std::string_view(block).substr(at, kPacketBytes);
      if (const auto pid = first_program_pid(table_in(packet, 0, kAssociationTable))) {
        map_pid = pid;
        offset = from + static_cast<std::int64_t>(at);
      } else if (map_pid) {
        TrackSet tracks = tracks_in(table_in(packet, *map_pid, kProgramMapTable));
        if (!tracks.empty()) return ProgramMap{offset, std::move(tracks)};
      }
    }
  }
  return std::nullopt;
}

/// Adding or dropping a track, as broadcasts do, is not a splice.
bool replaces(const TrackSet& later, const TrackSet& earlier) {
  return !std::ranges::includes(later, earlier) && !std::ranges::includes(earlier, later);
}

}  // namespace

std::optional<std::int64_t> find_splice(std::istream& file, std::int64_t begin) {
  constexpr int kSamples = 64;
  const int spacing = packet_spacing(read_at(file, 0, 1024));
  const auto first = spacing > 0 ? next_program_map(file, begin) : std::nullopt;
  if (!first) return std::nullopt;
  const auto is_alike = [&](const std::optional<ProgramMap>& other) {
    return other && !replaces(other->tracks, first->tracks);
  };

  // Take large steps while the tracks stay the same, then scan up to the change.
  std::int64_t reached = first->offset;
  std::optional<ProgramMap> next;
  for (const std::int64_t step : {(size_of(file) - begin) / kSamples + 1, std::int64_t{1}}) {
    while (is_alike(next = next_program_map(file, reached + step))) reached = next->offset;
  }
  if (!next) return std::nullopt;
  return std::max(begin + 1, next->offset - (spacing - kPacketBytes));
}

}  // namespace pulvinar::media
