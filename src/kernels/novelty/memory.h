#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "kernels/novelty/background_subtractor.h"
#include "kernels/portable.h"
#include "kernels/sampling.h"

/// What the background subtractor's rules read and write.
namespace pulvinar::kernels::novelty {

inline constexpr int kChannels = 3;  ///< Luma, and Cb and Cr about 0, all in grey levels.

inline constexpr int kMostShift = 8;  ///< Cells that the camera may shake by, each way.
inline constexpr int kShiftsAcross = 2 * kMostShift + 1;
inline constexpr int kShifts = kShiftsAcross * kShiftsAcross;
inline constexpr int kTilesAcross = 3;
inline constexpr int kTiles = kTilesAcross * kTilesAcross;

inline constexpr int kToneBins = 16;
inline constexpr int kToneBinWidth = 256 / kToneBins;
inline constexpr int kDifferenceBins = 256;  ///< Two grey levels each, from -256.
inline constexpr int kNoiseBins = 64;        ///< Half a grey level each.

inline constexpr float kOnsetSeconds = 5;  ///< In which kOnsets fades.

/// How the light of a frame differs from that of the background.
struct Lighting {
  std::array<float, kToneBins + 1> offsets;  ///< Of luma, at the edges of the bins.
  std::array<float, 2> color_gain;
  std::array<float, 2> color_offset;
};

/// What a stream remembers of its view as a whole.
struct Scene {
  float age;                       ///< Seconds since the view began.
  float lost;                      ///< Seconds for which the frames have not matched it.
  float frames;                    ///< Since it began, or the light jumped.
  float noise;                     ///< The deviation of a cell's luma.
  float usual_jump;                ///< Of the light, from one frame to the next.
  Point mean_shift;                ///< In cells.
  std::array<float, kTiles> fits;  ///< Of the frame before.
  Lighting expected;               ///< In the next frame, if the light stays as it is.
};

// A stream's planes of floats. Those of a picture come in threes.
inline constexpr int kBackground = 0;
inline constexpr int kCovered = 3;   ///< The background that was there before a thing was absorbed.
inline constexpr int kVariance = 6;  ///< Of the luma about the background.
inline constexpr int kHeldSeconds = 7;   ///< For which the cell has been foreground.
inline constexpr int kStillSeconds = 8;  ///< For which it has stayed near kStillDifference.
inline constexpr int kStillDifference = 9;
inline constexpr int kColorlessSeconds = 10;  ///< In view, until its colour is known again.
inline constexpr int kDoubtSeconds = 11;      ///< For which the background has seemed wrong.
inline constexpr int kOnsets = 12;            ///< A fading count of the small things that came.
inline constexpr int kHasCovered = 13;        ///< 1 if kCovered is in use.
inline constexpr int kStatePlanes = 14;

// The planes of floats that last for one frame.
inline constexpr int kObserved = 0;  ///< The frame, aligned with the background.
inline constexpr int kPredicted = 3;
inline constexpr int kEdge = 6;       ///< The background's gradient.
inline constexpr int kThreshold = 7;  ///< Of luma.
inline constexpr int kScore = 8;
inline constexpr int kWorkPlanes = 9;

// The planes of bytes that last for one frame.
inline constexpr int kBackgroundSlopeX = 0;
inline constexpr int kBackgroundSlopeY = 1;
inline constexpr int kChanged = 2;
inline constexpr int kEvidence = 3;  ///< Only of changed cells.
inline constexpr int kForeground = 4;
inline constexpr int kCellClass = 5;
inline constexpr int kFlagPlanes = 6;

struct TileSums {
  std::array<int, kTiles> tiles;
  int total;
};

struct ColorSums {
  int background;
  int observed;
  int squares;
  int products;
};

/// Sums over a frame. They are integers, so their order does not matter.
struct Sums {
  std::array<TileSums, kShifts> matches;
  TileSums texture;  ///< The background's match with itself.
  std::array<std::array<int, kDifferenceBins>, kToneBins> differences;
  std::array<int, kToneBins> samples;
  std::array<int, kToneBins> levels;
  std::array<ColorSums, 2> color;
  int color_samples;
  std::array<int, kNoiseBins> noise;
  int changed_samples;
  int held_samples;
};

/// The median change of the background's cells in one bin of luma.
struct TonePoint {
  float level;
  float offset;
  float weight;
};

/// What is found of a frame as a whole.
struct Findings {
  Point shift;  ///< From a cell of the background to where the frame shows it.
  std::array<float, kTiles>
      fits;        ///< The share of each tile's texture that matches; -1 if it has none.
  bool unmatched;  ///< No shift makes most of the background's texture fit.
  std::array<TonePoint, kToneBins> tones;
  Lighting lighting;
  bool restarts;        ///< The frame becomes the background.
  bool trusted;         ///< The frame is scored and learned.
  bool light_jumps;     ///< As when a lamp is switched.
  float variance_rate;  ///< As `rate`, for kVariance.
  float rate;           ///< The share of the frame that the background takes up.
};

/// Sums over the sides of cells that face the background.
struct Outline {
  int sides;
  int newness;  ///< From -100 a side, where only the background has an edge, to 100.
};

/// Sums over a connected area of foreground, kept at its first cell.
struct Component {
  int cells;
  int inner_cells;  ///< With foreground on all sides.
  int old_cells;    ///< Held in the frame before too.
  int expired_cells;
  int foreign_cells;
  int restless_cells;
  int still_cells;
  int revealed_cells;  ///< Still, after something else had covered them for long.
  int textured_cells;  ///< These two are of the inner cells.
  int retextured_cells;
  int peak;      ///< The greatest contrast of a cell, in grey levels.
  int steepest;  ///< The most by which it falls over two cells.
  Outline outline;
  Outline still_outline;
  int moving_sides;  ///< Those of still cells that face moving ones.
};

constexpr std::size_t state_bytes(Size grid) {
  return sizeof(Scene) + sizeof(float) * kStatePlanes * grid.area();
}

constexpr std::size_t work_bytes(Size grid) {
  constexpr std::size_t kEachCell =
      sizeof(float) * kWorkPlanes + sizeof(int) + sizeof(Component) + kFlagPlanes;
  return (sizeof(Sums) + sizeof(Findings) + kEachCell * grid.area() + 255) / 256 * 256;
}

/// One frame of one stream, and all the memory that its steps use.
struct Frame {
  BackgroundSlot slot;
  Size analysis;
  Size grid;
  const std::uint8_t* cells;
  std::byte* workspace;
  float* map;
  std::uint8_t* cut;

  [[nodiscard]] constexpr int index(int x, int y) const { return y * grid.width + x; }

  /// Of the nearest cell.
  [[nodiscard]] constexpr int clamped(int x, int y) const {
    return index(clamp_index(x, grid.width), clamp_index(y, grid.height));
  }

  [[nodiscard]] constexpr const std::uint8_t* input(int plane) const {
    return cells + plane * grid.area();
  }

  [[nodiscard]] PULVINAR_PORTABLE Scene& scene() const {
    return *reinterpret_cast<Scene*>(slot.memory);
  }
  [[nodiscard]] PULVINAR_PORTABLE float* state(int plane) const {
    return reinterpret_cast<float*>(&scene() + 1) + plane * grid.area();
  }

  [[nodiscard]] PULVINAR_PORTABLE Sums& sums() const { return *reinterpret_cast<Sums*>(workspace); }
  [[nodiscard]] PULVINAR_PORTABLE Findings& findings() const {
    return *reinterpret_cast<Findings*>(&sums() + 1);
  }
  [[nodiscard]] PULVINAR_PORTABLE float* work(int plane) const {
    return reinterpret_cast<float*>(&findings() + 1) + plane * grid.area();
  }
  [[nodiscard]] PULVINAR_PORTABLE float difference(int channel, int cell) const {
    return work(kObserved + channel)[cell] - work(kPredicted + channel)[cell];
  }
  [[nodiscard]] PULVINAR_PORTABLE float contrast(int cell) const {
    return std::abs(difference(0, cell)) + std::abs(difference(1, cell)) +
           std::abs(difference(2, cell));
  }
  [[nodiscard]] PULVINAR_PORTABLE int* parents() const {
    return reinterpret_cast<int*>(work(kWorkPlanes));
  }
  [[nodiscard]] PULVINAR_PORTABLE Component* components() const {
    return reinterpret_cast<Component*>(parents() + grid.area());
  }
  [[nodiscard]] PULVINAR_PORTABLE std::uint8_t* flags(int plane) const {
    return reinterpret_cast<std::uint8_t*>(components() + grid.area()) + plane * grid.area();
  }
};

/// A place of a rule's extent.
struct Place {
  int x;
  int y;
  int width;
  bool inner;  ///< No edge is within the rule's `kReach`, so the compiler can vectorise along x.

  /// The nearest column to one that is `dx` away.
  [[nodiscard]] constexpr int beside(int dx) const {
    return inner ? x + dx : clamp_index(x + dx, width);
  }
};

/// Atomic on a GPU. On a CPU one thread does all of a frame's sums.
PULVINAR_PORTABLE inline void add_to(int& sum, int value) {
#ifdef __CUDA_ARCH__
#if __CUDA_ARCH__ >= 800
  // A warp is a part of one row, so its threads often have the same sum. Then the first adds for
  // all.
  const unsigned lanes = __activemask();
  int same = 0;
  __match_all_sync(lanes, reinterpret_cast<unsigned long long>(&sum), &same);
  if (same != 0) {
    value = __reduce_add_sync(lanes, value);
    if (static_cast<int>(threadIdx.x) != __ffs(lanes) - 1) return;
  }
#endif
  if (value != 0) atomicAdd(&sum, value);
#else
  sum += value;
#endif
}

PULVINAR_PORTABLE inline void raise_to(int& most, int value) {
#ifdef __CUDA_ARCH__
  if (value > __ldcg(&most)) atomicMax(&most, value);
#else
  most = value > most ? value : most;
#endif
}

// By value, since device code cannot refer to the host's constants as std::min would.
constexpr float lesser(float a, float b) {
  return a < b ? a : b;
}
constexpr float greater(float a, float b) {
  return a > b ? a : b;
}
constexpr float limited(float value, float low, float high) {
  return lesser(greater(value, low), high);
}

/// For a product in place of a branch, which would keep a loop from being vectorised.
constexpr float as_number(bool holds) {
  return holds ? 1.0F : 0.0F;
}

/// To the nearest integer, for values above -1024.
constexpr int rounded(float value) {
  return static_cast<int>(value + 1024.5F) - 1024;
}

/// The share by which a mean with a time constant of `span` moves in `seconds`.
constexpr float share_of(float seconds, float span) {
  return seconds / (seconds + span);
}

}  // namespace pulvinar::kernels::novelty
