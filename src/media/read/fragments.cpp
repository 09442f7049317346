#include "media/read/fragments.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "media/read/bytes.h"

namespace pulvinar::media {
namespace {

using namespace std::string_view_literals;

constexpr std::int64_t kBoxHeaderBytes = 8;
constexpr std::string_view kFragmentMark = "moof\0\0\0\x10mfhd"sv;  // It follows the box's size.

struct Box {
  std::string type;
  std::uint64_t size = 0;

  [[nodiscard]] bool is_named() const {
    return std::ranges::all_of(type, [](char c) { return c >= ' ' && c <= '~'; });
  }
  [[nodiscard]] bool fits(std::uint64_t room) const {
    return size >= kBoxHeaderBytes && size <= room;
  }
};

Box box_in(std::string_view header) {
  if (std::ssize(header) < kBoxHeaderBytes) return {};
  const std::uint64_t size = big_endian(header, 0, 4);
  return {std::string(header.substr(4, 4)), size == 1 ? big_endian(header, 8, 8) : size};
}

Box box_at(std::istream& file, std::int64_t offset) {
  return box_in(read_at(file, offset, 2 * kBoxHeaderBytes));
}

/// Whether `bytes` are boxes and nothing else.
bool holds_boxes(std::string_view bytes, bool in_track) {
  while (!bytes.empty()) {
    const Box box = box_in(bytes);
    if (!box.is_named() || !box.fits(bytes.size())) return false;
    const std::string_view body = bytes.substr(kBoxHeaderBytes, box.size - kBoxHeaderBytes);
    if (box.type == "traf" && !in_track && !holds_boxes(body, true)) return false;
    bytes.remove_prefix(box.size);
  }
  return true;
}

bool is_garbled_fragment(std::istream& file, std::int64_t offset, const Box& box) {
  constexpr std::uint64_t kLargestChecked = 1 << 20;
  return box.type == "moof" && box.size <= kLargestChecked &&
         !holds_boxes(read_at(file, offset + kBoxHeaderBytes, box.size - kBoxHeaderBytes), false);
}

std::optional<std::int64_t> next_fragment(std::istream& file, std::int64_t from) {
  constexpr std::int64_t kStep = 1 << 16;
  for (std::int64_t offset = from;; offset += kStep) {
    const std::string bytes = read_at(file, offset + 4, kStep + kFragmentMark.size());
    if (const std::size_t found = bytes.find(kFragmentMark); found != std::string::npos) {
      return offset + static_cast<std::int64_t>(found);
    }
    if (std::ssize(bytes) <= kStep) return std::nullopt;
  }
}

std::string padding_header(std::int64_t size) {
  std::string header;
  for (const int shift : {24, 16, 8, 0}) header += static_cast<char>(size >> shift);
  return header + "free";
}

}  // namespace

FragmentDamage find_fragment_damage(std::istream& file) {
  if (box_at(file, 0).type != "ftyp") return {};
  file.clear();
  const std::int64_t end = size_of(file);
  FragmentDamage damage;
  bool fragmented = false;
  std::optional<std::int64_t> open_fragment;  // A moof box whose data has yet to come.
  for (std::int64_t offset = 0; end - offset >= kBoxHeaderBytes;) {
    const Box box = box_at(file, offset);
    const bool whole = box.is_named() && box.fits(end - offset);
    fragmented |= box.type == "moof";
    if (whole && !is_garbled_fragment(file, offset, box)) {
      open_fragment = box.type == "moof" ? std::optional(offset) : std::nullopt;
      offset += static_cast<std::int64_t>(box.size);
      continue;
    }
    if (!fragmented) break;
    const std::optional<std::int64_t> next = next_fragment(file, offset + kBoxHeaderBytes);
    if (!next && box.is_named() && !whole) break;  // Merely truncated.
    ++damage.places;
    const std::int64_t from = std::exchange(open_fragment, std::nullopt).value_or(offset);
    offset = next.value_or(end);
    if (offset - from > UINT32_MAX) break;
    damage.patches[from] = padding_header(offset - from);
  }
  return damage;
}

}  // namespace pulvinar::media
