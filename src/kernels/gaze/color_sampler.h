#pragma once

#include <memory>
#include <vector>

#include "core/picture.h"
#include "devices/device.h"

namespace pulvinar::kernels {

/// Takes a picture's colour for the appearance network.
class ColorSampler {
 public:
  virtual ~ColorSampler() = default;

  /// `color` is two planes on the cell grid: Cb and Cr, each from about -4 to 4.
  virtual void run(const Picture& picture, Planes<float> color) = 0;
};

/// Which rows it reads, of a plane of chroma that has `rows`.
std::vector<bool> sampled_color_rows(int rows, Size analysis);

namespace cpu {
std::unique_ptr<ColorSampler> make_color_sampler(devices::Queue& queue);
}
namespace cuda {
std::unique_ptr<ColorSampler> make_color_sampler(devices::Queue& queue);
}

}  // namespace pulvinar::kernels
