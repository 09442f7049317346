#pragma once

#include <array>
#include <span>
#include <vector>

#include "models/reframe/framing.h"

/// A reframing as key frames. Places are in shares of the picture's sides, and times in seconds.
namespace pulvinar::models {

/// How long before a key the crop starts to change its speed, and how long after it it is done.
inline constexpr double kEaseSeconds = 1. / 3;

struct Key {
  double time = 0;
  Point centre{0.5F, 0.5F};
};

struct Pane {
  Point centre{0.5F, 0.5F};
  float width = 0.5F;

  friend bool operator==(const Pane&, const Pane&) = default;
};

/// A shot of the output. It lasts until the next one starts.
struct PathShot {
  double start = 0;
  Layout layout = Layout::crop;
  std::vector<Key> keys{};      ///< Of a crop: at least one, at strictly rising times.
  std::array<Pane, 2> panes{};  ///< Of a split screen.
};

/// A crop goes from key to key in straight lines whose corners are rounded. Its acceleration is
/// continuous, it never overshoots, and away from a move it is exactly still.
Framing framing_at(const PathShot& shot, double time, const CropGeometry& geometry);

/// There is at least one shot, and their starts rise. The first also holds before its start.
const PathShot& shot_at(std::span<const PathShot> path, double time);

}  // namespace pulvinar::models
