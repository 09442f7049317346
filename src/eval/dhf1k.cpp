// The layout of DHF1K: video/001.AVI, and annotation/0001/fixation/0001.png for each frame.

#include <fmt/core.h>

#include <map>

#include "core/error.h"
#include "eval/dataset.h"
#include "eval/files.h"
#include "eval/gaze.h"
#include "media/grey_image.h"
#include "media/locator.h"

namespace pulvinar::eval {
namespace {

namespace fs = std::filesystem;

/// Each pixel that is not black is a fixation that lasts for this frame.
void add_fixated_pixels(ImageView<const float> image, int frame, Recording& recording) {
  constexpr float kHalfALevel = 0.5F / 255;
  const double frame_ms = 1000 / recording.clip.rate;
  for (int y = 0; y < image.size.height; ++y) {
    for (int x = 0; x < image.size.width; ++x) {
      if (image(x, y) < kHalfALevel) continue;
      recording.fixations.add({frame * frame_ms, frame_ms, x + 0.5, y + 0.5});
    }
  }
}

/// Only the images of the frames that are scored are read.
Recording read_annotation(const fs::path& folder) {
  constexpr double kRate = 30;
  constexpr std::size_t kMostViewers = 1000;
  const std::vector<fs::path> images = images_in(entry_of(folder, "fixation"));
  const std::string name = folder.filename();
  Recording recording{{name, name, {}, kRate, static_cast<int>(images.size()), true}, {}};
  for (int frame = 0; frame < recording.clip.frames; frame += sample_step(kRate)) {
    const media::GreyImage image = media::read_grey_image(images[frame]);
    const std::size_t before = recording.fixations.all.size();
    if (frame == 0) recording.clip.size = image.size;
    add_fixated_pixels(image.view(), frame, recording);
    if (image.size != recording.clip.size ||
        recording.fixations.all.size() > before + kMostViewers) {
      throw Error(
          fmt::format("{} is no map of fixations: give black images of one size, with at "
                      "most {} pixels set",
                      images[frame].string(), kMostViewers));
    }
  }
  return recording;
}

}  // namespace

Dataset open_dhf1k(const fs::path& folder, const fs::path& annotation) {
  std::error_code ignored;
  const fs::path video_folder = entry_of(folder, "video");
  std::map<std::string, fs::path> videos;
  if (fs::is_directory(video_folder, ignored)) {
    for (const fs::path& entry : entries_of(video_folder)) {
      if (!media::is_media_file(entry) || !fs::is_regular_file(entry, ignored)) continue;
      videos.emplace(name_key(entry.stem().string()), entry);
    }
  }
  Dataset dataset{.authority = "the annotation"};
  for (const fs::path& clip : entries_of(annotation)) {
    if (!fs::is_directory(clip, ignored)) continue;
    const auto found = videos.find(name_key(clip.filename().string()));
    const auto find = [video_folder, video = found == videos.end() ? "" : found->second] {
      if (!video.empty()) return video;
      throw Error(fmt::format("{} has no video of its number; add it", video_folder.string()));
    };
    dataset.entries.push_back({clip.filename(), [clip] { return read_annotation(clip); }, find});
  }
  if (dataset.entries.empty()) {
    throw Error(fmt::format("{} holds no clip's folder; add them", annotation.string()));
  }
  return dataset;
}

}  // namespace pulvinar::eval
