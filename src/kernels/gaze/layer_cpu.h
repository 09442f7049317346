#pragma once

#include <algorithm>

#include "kernels/cpu/plane.h"
#include "kernels/gaze/network.h"

namespace pulvinar::kernels::cpu {

/// A layer's result: each point's channels together, within a border one point wide, at first of
/// zeros.
class Activations {
 public:
  Activations(Size size, int channels)
      : size_(size), channels_(channels), plane_({(size.width + 2) * channels, size.height + 2}) {}

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] float* at(int x, int y) const {
    return plane_.row(y + 1) + std::ptrdiff_t{x + 1} * channels_;
  }

  /// Fills the border with the points beside it.
  void repeat_edges() const {
    const auto [width, height] = size_;
    for (int y = 0; y < height; ++y) {
      std::copy_n(at(0, y), channels_, at(-1, y));
      std::copy_n(at(width - 1, y), channels_, at(width, y));
    }
    std::copy(at(-1, 0), at(width + 1, 0), at(-1, -1));
    std::copy(at(-1, height - 1), at(width + 1, height - 1), at(-1, height));
  }

 private:
  Size size_;
  int channels_;
  Plane plane_;
};

/// `skip` may be null.
void run_layer(const NetworkLayer& layer, const Activations& input, const Activations* skip,
               bool rectify, const Activations& result);

}  // namespace pulvinar::kernels::cpu
