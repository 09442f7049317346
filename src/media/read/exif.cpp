#include "media/read/exif.h"

#include "media/read/bytes.h"

namespace pulvinar::media {
namespace {

using namespace std::string_view_literals;

/// A chunk is a length, a name, the data and a checksum.
std::string_view exif_in_png(std::string_view image) {
  for (std::size_t at = 8; at + 8 <= image.size(); at += 12 + big_endian(image, at, 4)) {
    if (image.substr(at + 4, 4) == "eXIf") return image.substr(at + 8);
  }
  return {};
}

/// A chunk is a name, a length and the data, padded to an even length.
std::string_view exif_in_webp(std::string_view image) {
  for (std::size_t at = 12; at + 8 <= image.size();) {
    if (image.substr(at, 4) == "EXIF") return image.substr(at + 8);
    at += 8 + (little_endian(image, at + 4, 4) + 1) / 2 * 2;
  }
  return {};
}

/// EXIF data is itself a TIFF file.
std::uint64_t tiff_tag(std::string_view tiff, std::uint64_t tag) {
  constexpr std::size_t kEntryBytes = 12;
  if (tiff.starts_with("Exif\0\0"sv)) tiff.remove_prefix(6);
  if (!tiff.starts_with("II*\0"sv) && !tiff.starts_with("MM\0*"sv)) return 0;
  const auto number = tiff[0] == 'I' ? little_endian : big_endian;
  const std::size_t directory = number(tiff, 4, 4);
  for (std::size_t i = 0; i < number(tiff, directory, 2); ++i) {
    const std::size_t entry = directory + 2 + i * kEntryBytes;
    if (number(tiff, entry, 2) == tag) return number(tiff, entry + 8, 2);
  }
  return 0;
}

}  // namespace

Orientation exif_orientation(std::string_view image) {
  constexpr std::uint64_t kOrientation = 0x112;
  const std::uint64_t tag = tiff_tag(image.starts_with("\x89PNG") ? exif_in_png(image)
                                     : image.starts_with("RIFF")  ? exif_in_webp(image)
                                                                  : image,
                                     kOrientation);
  return {.transpose = tag >= 5 && tag <= 8,
          .flip_x = tag == 2 || tag == 3 || tag == 6 || tag == 7,
          .flip_y = tag == 3 || tag == 4 || tag == 7 || tag == 8};
}

bool is_jpeg_in_tiff(std::string_view image) {
  constexpr std::uint64_t kCompression = 0x103, kOldJpeg = 6, kJpeg = 7, kDngVersion = 0xC612;
  const std::uint64_t compression = tiff_tag(image, kCompression);
  return (compression == kOldJpeg || compression == kJpeg) && tiff_tag(image, kDngVersion) == 0;
}

}  // namespace pulvinar::media
