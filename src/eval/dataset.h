#pragma once

#include <cmath>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/geometry.h"

/// Folders of clips or stills with recorded gaze. Whatever is missing or wrong is an Error that
/// names the file.
namespace pulvinar::eval {

inline constexpr double kMostPixels = 65535;

/// A video as its viewers saw it. A still is a clip of one frame.
struct Clip {
  std::string name;
  std::string file;
  Size size;
  double rate = 0;
  int frames = 0;
  bool is_timed_by_frames = false;  ///< So the video may have any rate.
};

struct Fixation {
  double start_ms = 0;
  double duration_ms = 0;
  double x = 0;  ///< In pixels of Clip::size, from the top left.
  double y = 0;

  friend bool operator==(const Fixation&, const Fixation&) = default;
};

struct Fixations {
  std::vector<Fixation> all;
  int blinks = 0;

  /// With a NaN in it, it counts as a blink.
  void add(const Fixation& fixation) {
    if (std::isnan(fixation.start_ms + fixation.duration_ms + fixation.x + fixation.y)) {
      ++blinks;
    } else {
      all.push_back(fixation);
    }
  }
};

struct Recording {
  Clip clip;
  Fixations fixations;
};

struct Dataset {
  /// Its functions fail for this clip alone, and may run beside those of others.
  struct Entry {
    std::string name;
    std::function<Recording()> read;
    std::function<std::filesystem::path()> find_video;
  };

  std::vector<Entry> entries{};
  std::string_view authority{};  ///< What states the clips' sizes, rates and lengths.
  bool has_stills = false;
};

/// In whichever layout the folder has.
Dataset open_dataset(const std::filesystem::path& folder);

Dataset open_listed_clips(const std::filesystem::path& folder, const std::filesystem::path& table);
Dataset open_stills(const std::filesystem::path& folder, const std::filesystem::path& table);
Dataset open_dhf1k(const std::filesystem::path& folder, const std::filesystem::path& annotation);

std::vector<Clip> parse_clips(std::string_view bytes, std::string_view file);
Fixations parse_fixations(std::string_view bytes, std::string_view file);

}  // namespace pulvinar::eval
