#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/image_view.h"

/// Images of one channel in 16 bits, such as maps.
namespace pulvinar::media {

class Destination;

struct GreyImage {
  Size size;
  std::vector<float> values;  ///< Row by row.

  [[nodiscard]] ImageView<const float> view() const { return {values.data(), size, size.width}; }
};

/// The brightness of an image, from 0 to 1. Throws Error if it is missing or damaged.
GreyImage read_grey_image(const std::filesystem::path& path);

/// Writes numbered PNG files, or under a plain name the first alone. Throws Error if that fails.
class GreyPngWriter {
 public:
  GreyPngWriter(const std::string& target, bool overwrite);
  ~GreyPngWriter();

  /// 0 becomes black, and the greatest value white.
  void write(ImageView<const float> image);
  void commit();

 private:
  std::unique_ptr<Destination> destination_;
};

}  // namespace pulvinar::media
