#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/image_view.h"
#include "devices/device.h"

namespace pulvinar::kernels {

/// Results are numbered from 1, and 0 is the cells of the picture. A layer filters each channel of
/// its input by 3x3, mixes the channels, adds its bias and its `skip`, and rectifies. The first
/// layer has no filter, and the last one no rectifier.
struct NetworkLayer {
  static constexpr int kChannelMultiple = 16;
  static constexpr int kMostChannels = 256;

  int input = 0;
  int stride = 1;           ///< 1 or 2.
  std::optional<int> skip;  ///< A result of this size, or of half of it, which is then enlarged.
  int input_channels = 0;
  int channels = 0;
  std::vector<float> filter;  ///< 9 x `input_channels`.
  std::vector<float> mix;     ///< `input_channels` x `channels`.
  std::vector<float> bias;
};

/// A small convolutional network from a frame to the logit of gaze in each cell. Its last result is
/// half the grid's size, and that result's first four channels are the cells of a 2x2 square.
struct GazeNetwork {
  static constexpr int kMostLags = 6;

  std::vector<NetworkLayer> layers;
  /// It also sees how the luma has changed since so many frames ago. In rising order.
  std::vector<int> lags{};
  /// Filters repeat a result's edges, where they would else see zeros, and the logits are smoothed.
  /// The network then knows no place in the picture from another.
  bool shift_invariant = false;

  /// How many earlier frames bear on a frame's logits.
  [[nodiscard]] int past() const { return lags.empty() ? 0 : lags.back(); }
};

/// One frame of a batch. What it leaves for the frames that follow is kept by the caller.
struct LumaMemory {
  std::uint16_t* own;  ///< To be written: `gaze::memory_size()` values.
  /// That of the frame at each lag. It may be written by this same batch.
  std::array<const std::uint16_t*, GazeNetwork::kMostLags> earlier;
};

class AppearanceNetwork {
 public:
  virtual ~AppearanceNetwork() = default;

  /// `luma` is 0 to 255 at the analysis size. `color` has two planes a frame, from a ColorSampler.
  /// A network without lags takes no `memories`.
  virtual void run(Planes<const float> luma, Planes<const float> color,
                   std::span<const LumaMemory> memories, Planes<float> logits) = 0;
};

// `network` must outlive the result.
namespace cpu {
std::unique_ptr<AppearanceNetwork> make_appearance_network(devices::Queue& queue, Size grid,
                                                           const GazeNetwork& network);
}
namespace cuda {
std::unique_ptr<AppearanceNetwork> make_appearance_network(devices::Queue& queue, Size grid,
                                                           const GazeNetwork& network);
}

}  // namespace pulvinar::kernels
