#pragma once

#include <cstdint>
#include <memory>

#include "core/image_view.h"
#include "devices/device.h"
#include "kernels/avc/channels.h"

namespace pulvinar::kernels {

inline constexpr int kDescriptorLength = 200;
inline constexpr int kDimensions = 4;

/// The steps of the artificial visual cortex that are the same for every program. Every back end
/// gives the same values, to the last bit. No call takes more than `images_at_once()` images, or
/// more than `kDimensions` maps of each.
class CortexKernels {
 public:
  virtual ~CortexKernels() = default;

  [[nodiscard]] virtual int images_at_once() const = 0;

  /// From the red, green and blue planes of each image to a plane an image for each channel.
  virtual void split(Planes<const std::uint8_t> rgb, const avc::ChannelPlanes& channels) = 0;

  /// Replaces visual maps by their conspicuity maps: the normalised sum of six normalised
  /// differences between the levels of a pyramid, enlarged again.
  virtual void make_conspicuous(Planes<float> maps) = 0;

  /// The `kDescriptorLength` highest values of each image's maps, from the highest down. `maps` has
  /// one map of every image, then another of every image, and so on.
  virtual void find_highest(Planes<const float> maps, int images, float* highest) = 0;
};

// A map has at least `kDescriptorLength` pixels. `cells` is the side of the pyramid's top level: at
// most `kMostCells`, and at most either side of `size`.
namespace cpu {
std::unique_ptr<CortexKernels> make_cortex_kernels(devices::Queue& queue, Size size, int cells);
}
namespace cuda {
std::unique_ptr<CortexKernels> make_cortex_kernels(devices::Queue& queue, Size size, int cells);
}

}  // namespace pulvinar::kernels
