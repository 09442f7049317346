#include "media/read/heif.h"

#include <fmt/core.h>

#include <array>
#include <string>
#include <vector>

#include "core/error.h"
#include "media/read/bytes.h"
#include "media/text.h"

namespace pulvinar::media {
namespace {

/// The contents of the boxes of that type. A box is its length, its type and its contents.
std::vector<std::string_view> heif_boxes(std::string_view bytes, std::string_view type) {
  std::vector<std::string_view> found;
  for (std::size_t at = 0, length = 0; (length = big_endian(bytes, at, 4)) >= 8; at += length) {
    if (bytes.substr(at + 4, 4) == type) found.push_back(bytes.substr(at + 8, length - 8));
  }
  return found;
}

/// The first of them, after `skipped` bytes; or nothing.
std::string_view heif_box(std::string_view bytes, std::string_view type, std::size_t skipped = 0) {
  const std::vector<std::string_view> found = heif_boxes(bytes, type);
  return found.empty() || found[0].size() < skipped ? "" : found[0].substr(skipped);
}

}  // namespace

Orientation inspect_heif(std::istream& file, std::string_view name) {
  constexpr std::size_t kMostHeaderBytes = 1 << 16;
  constexpr std::size_t kVersionBytes = 4;
  const std::string start = read_at(file, 0, 12);
  const std::string_view brand = heif_box(start, "ftyp");
  if (!is_among(brand, "heic heix heim heis hevc hevx mif1 avif")) return {};
  const std::string header = read_at(file, 0, kMostHeaderBytes);
  const std::string_view meta = heif_box(header, "meta", kVersionBytes);
  const std::string_view properties = heif_box(heif_box(meta, "iprp"), "ipco");
  const bool is_tiled = !heif_boxes(heif_box(meta, "iref", kVersionBytes), "dimg").empty();
  if (const bool is_avif = !heif_boxes(properties, "av1C").empty(); !is_avif || is_tiled) {
    throw Error(fmt::format("{} is {}, which cannot be read; convert it to JPEG or PNG", name,
                            is_avif ? "an AVIF picture in tiles" : "a HEIC picture"));
  }
  // By quarter turns anticlockwise. A mirroring follows the turn.
  constexpr std::array<Orientation, 4> kTurns{
      {{}, {true, false, true}, {false, true, true}, {true, true, false}}};
  Orientation orientation = kTurns[big_endian(heif_box(properties, "irot"), 0, 1) % 4];
  if (const std::string_view mirror = heif_box(properties, "imir"); !mirror.empty()) {
    (mirror[0] % 2 == 0 ? orientation.flip_y : orientation.flip_x) ^= true;
  }
  return orientation;
}

}  // namespace pulvinar::media
