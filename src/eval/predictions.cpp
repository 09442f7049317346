#include "eval/predictions.h"

#include <fmt/core.h>

#include <iterator>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "eval/files.h"
#include "media/locator.h"

namespace pulvinar::eval {
namespace {

namespace fs = std::filesystem;

bool is_npy_name(const fs::path& path) {
  return lower_case(path.extension().string()) == ".npy";
}

Maps open_maps(const fs::path& path) {
  if (is_npy_name(path)) return open_npy(path);
  std::error_code ignored;
  const auto images = fs::is_directory(path, ignored) ? images_in(path) : std::vector{path};
  return {path, std::ssize(images),
          [images](int frame) { return media::read_grey_image(images[frame]); }};
}

}  // namespace

Predictions::Predictions(fs::path folder) : folder_(std::move(folder)) {
  for (const fs::path& entry : entries_of(folder_)) {
    if (std::error_code ignored; fs::is_directory(entry, ignored)) {
      entries_.emplace(name_key(entry.filename().string()), entry);
    } else if (is_npy_name(entry) || media::is_image_name(entry)) {
      entries_.emplace(name_key(entry.stem().string()), entry);
    }
  }
}

Maps Predictions::open(const Clip& clip) const {
  const std::string stem = fs::path(clip.file).stem();
  for (const std::string& name : {clip.name, stem}) {
    const auto [first, end] = entries_.equal_range(name_key(name));
    if (first == end) continue;
    if (std::next(first) == end) return open_maps(first->second);
    throw Error(fmt::format("both {} and {} may be its maps; remove one", first->second.string(),
                            std::next(first)->second.string()));
  }
  throw Error(fmt::format("{0} has no maps for it; add {1}.npy, {1}.png, or images in {1}/",
                          folder_.string(), stem));
}

}  // namespace pulvinar::eval
