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

constexpr std::size_t kBoxVersionBytes = 4;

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

/// The clean aperture has a width and a height, each as a fraction.
bool is_cropped(std::string_view properties) {
  const std::string_view aperture = heif_box(properties, "clap");
  const std::string_view size = heif_box(properties, "ispe", kBoxVersionBytes);
  const auto differs = [&](std::size_t side) {
    return big_endian(aperture, 8 * side, 4) !=
           big_endian(aperture, 8 * side + 4, 4) * big_endian(size, 4 * side, 4);
  };
  return differs(0) || differs(1);
}

}  // namespace

bool is_heif(std::string_view start) {
  return is_among(heif_box(start, "ftyp"), "heic heix heim heis hevc hevx mif1 avif avis");
}

Orientation inspect_heif(const ReadStart& read, std::string_view name) {
  constexpr std::size_t kMostHeaderBytes = 1 << 16;
  const std::string start = read(12);
  if (!is_heif(start)) return {};
  const std::string header = read(kMostHeaderBytes);
  const std::string_view meta = heif_box(header, "meta", kBoxVersionBytes);
  const std::string_view properties = heif_box(heif_box(meta, "iprp"), "ipco");
  const bool is_tiled = !heif_boxes(heif_box(meta, "iref", kBoxVersionBytes), "dimg").empty();
  const bool is_avif = start.ends_with("avis") || !heif_boxes(properties, "av1C").empty();
  const std::string_view unreadable = !is_avif                 ? "a HEIC picture"
                                      : is_tiled               ? "an AVIF picture in tiles"
                                      : is_cropped(properties) ? "an AVIF picture with a crop"
                                                               : "";
  if (!unreadable.empty()) {
    throw Error(
        fmt::format("{} is {}, which cannot be read; convert it to JPEG or PNG", name, unreadable));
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
