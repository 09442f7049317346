// The layout of fixations.csv, with the images in stimuli/ or in stimuli.tar.gz.

#include <fmt/core.h>

#include <array>
#include <map>
#include <memory>

#include "core/error.h"
#include "eval/dataset.h"
#include "eval/files.h"
#include "eval/table.h"
#include "media/still.h"

namespace pulvinar::eval {

Dataset open_stills(const std::filesystem::path& folder, const std::filesystem::path& table) {
  using enum Column::Kind;
  constexpr double kShownMilliseconds = 1000;
  static constexpr std::array kStillColumns{Column{"image"},
                                            Column{"x", sample, -kMostPixels, kMostPixels},
                                            Column{"y", sample, -kMostPixels, kMostPixels}};
  std::map<std::string, Fixations> images;
  for (const Row& row : read_table(contents_of(table), table.string(), kStillColumns)) {
    images[row.texts[0]].add({0, kShownMilliseconds, row.numbers[1], row.numbers[2]});
  }
  if (images.empty()) throw Error(fmt::format("{} has no fixation; add them", table.string()));

  std::error_code ignored;
  std::shared_ptr<UnpackedArchive> unpacked;
  if (!std::filesystem::exists(entry_of(folder, "stimuli"), ignored)) {
    unpacked = std::make_shared<UnpackedArchive>(
        find_file(folder, "stimuli.tar.gz", "add it, or put the images in stimuli/"));
  }
  Dataset dataset{.authority = "the image", .has_stills = true};
  for (const auto& image : images) {
    const auto find = [folder, unpacked, name = image.first] {
      return find_file(unpacked ? unpacked->folder() : folder, "stimuli/" + name,
                       "add it, or correct fixations.csv");
    };
    const auto read = [find, image] {
      const Size size = media::read_still(find()).picture.format.size;
      return Recording{{image.first, image.first, size, 1000 / kShownMilliseconds, 1},
                       image.second};
    };
    dataset.entries.push_back({image.first, read, find});
  }
  return dataset;
}

}  // namespace pulvinar::eval
