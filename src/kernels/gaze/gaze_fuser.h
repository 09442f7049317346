#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "core/image_view.h"
#include "devices/device.h"

namespace pulvinar::kernels {

/// With A the steadied appearance, S and D the blurred static and dynamic cells, and x and y from
/// -1 to 1, a cell's logit is
///
///     appearance A + still log(1 + S / still_knee)
///         + moving log(1 + D / (moving_knee + moving_share mean(D)))
///         - pull,    where pull = pull_across x^2 + pull_down (y - centre_height)^2
///
/// Their softmax is mixed with that of -centre_sharpness pull, for viewers who look at the middle
/// whatever is shown.
struct GazeWeights {
  float appearance;
  float still;
  float still_knee;
  float moving;
  float moving_knee;  ///< In cells a frame, as D is.
  float moving_share;
  float pull_across;
  float pull_down;
  float centre_height;
  float centre_share = 0;
  float centre_sharpness = 0;
};

/// Appearance is steadied over some frames of a shot: of n, the latest weighs n, then n - 1, and so
/// on.
inline constexpr int kMostSteadyFrames = 10;

/// One frame of a batch. What it leaves for the frames that follow is kept by the caller.
struct GazeMemory {
  /// It holds the frame's appearance, and then whether the frame starts a shot.
  static constexpr std::size_t bytes(Size grid) { return sizeof(float) * (grid.area() + 1); }

  float* own;  ///< To be written.
  /// Those of the frames before, the latest first, and null from where there are none. They may be
  /// written by this same batch.
  std::array<const float*, kMostSteadyFrames - 1> earlier;
};

struct PathwayMaps {
  Planes<const float> still;  ///< Empty if its weight is 0.
  Planes<const float> moving;
  Planes<const float> appearance;  ///< On the cell grid.
  const std::uint8_t* cuts;
};

/// Joins the three pathways into the density of gaze, with a mean of 1 over the cells.
class GazeFuser {
 public:
  virtual ~GazeFuser() = default;

  virtual void run(const PathwayMaps& maps, std::span<const GazeMemory> memories,
                   Planes<float> gaze) = 0;
};

namespace cpu {
std::unique_ptr<GazeFuser> make_gaze_fuser(devices::Queue& queue, Size size,
                                           const GazeWeights& weights, int steady_frames);
}
namespace cuda {
std::unique_ptr<GazeFuser> make_gaze_fuser(devices::Queue& queue, Size size,
                                           const GazeWeights& weights, int steady_frames);
}

}  // namespace pulvinar::kernels
