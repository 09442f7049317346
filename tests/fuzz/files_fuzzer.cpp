#include <sstream>

#include "fuzzer.h"
#include "media/read/exif.h"
#include "media/read/fragments.h"
#include "media/read/jpeg_size.h"
#include "media/read/resync.h"
#include "media/read/splices.h"

/// The little of a media file that is not left to libav.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(pulvinar::fuzz::as_text(data, size));
  pulvinar::media::exif_orientation(bytes);

  std::istringstream file(bytes);
  pulvinar::media::jpeg_size(file);
  for (const auto& [offset, bridge] : pulvinar::media::find_fragment_damage(file).patches) {
    pulvinar::fuzz::require(offset >= 0 && offset + std::ssize(bridge) <= std::ssize(bytes),
                            "a bridge lies within the file");
  }
  namespace media = pulvinar::media;
  for (const auto find :
       {media::find_splice, media::find_gif_frame, media::find_ivf_frame, media::find_y4m_frame}) {
    const std::optional<std::int64_t> offset = find(file, 1);
    pulvinar::fuzz::require(!offset || (*offset >= 1 && *offset < std::ssize(bytes)),
                            "a search moves on, within the file");
  }
  return 0;
}
