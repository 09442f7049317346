#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include "eval/dataset.h"
#include "media/grey_image.h"

namespace pulvinar::eval {

/// One clip's maps, which may be of any size and scale.
struct Maps {
  std::string source;
  std::int64_t frames = 0;
  std::function<media::GreyImage(int frame)> read;
};

/// Throws Error unless it is an array of height x width, or of frames x height x width.
Maps open_npy(const std::filesystem::path& path);

/// A folder of another model's maps: for each clip a NumPy file, an image, or a folder of images.
class Predictions {
 public:
  /// Throws Error if the folder cannot be read.
  explicit Predictions(std::filesystem::path folder);

  /// Those under the name of the clip, or else of its file. Throws Error if there are none.
  [[nodiscard]] Maps open(const Clip& clip) const;

 private:
  std::filesystem::path folder_;
  std::multimap<std::string, std::filesystem::path> entries_;
};

}  // namespace pulvinar::eval
