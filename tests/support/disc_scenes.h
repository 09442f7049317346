#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/geometry.h"

/// Grey scenes in which patterned discs move over a dull ground, for a recogniser to name.
namespace pulvinar::test {

inline constexpr Size kDiscSceneSize{160, 96};

struct Disc {
  std::string_view pattern;
  Point start;
  Point step{};  ///< Pixels a frame.
  float radius = 16;

  [[nodiscard]] Point centre(int frame) const {
    return {start.x + step.x * frame, start.y + step.y * frame};
  }
};

/// Bars go right along the top, and stripes left along the bottom.
inline const std::vector<Disc> kTwoDiscs{{"bars", {28, 24}, {1, 0}},
                                         {"stripes", {132, 72}, {-1, 0}}};

/// Full-range pixels, row by row.
std::string disc_frame(const std::vector<Disc>& discs, int frame, Size size = kDiscSceneSize);

/// Writes a Y4M video of 25 frames a second, and returns `path`.
std::string write_disc_video(const std::string& path, const std::vector<Disc>& discs, int frames);

/// Writes a folder of class folders, with a few pictures of each pattern, and returns `folder`.
std::string write_disc_classes(const std::string& folder,
                               const std::vector<std::string_view>& patterns);

/// Has the built program train a small HMAX on bars and stripes. Returns the model's path.
std::string train_on_discs(const std::string& folder);

}  // namespace pulvinar::test
