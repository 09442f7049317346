#pragma once

#include <memory>

#include "core/geometry.h"
#include "devices/device.h"

namespace pulvinar::kernels {

/// A baseline for benchmarks: 24 inverse transforms of a frame's full size and nothing else, which
/// is the least that a direct implementation of the Gabor bank does.
class FullTransforms {
 public:
  virtual ~FullTransforms() = default;
  virtual void run() = 0;
};

namespace cpu {
std::unique_ptr<FullTransforms> make_full_transforms(devices::Queue& queue, Size size);
}
namespace cuda {
std::unique_ptr<FullTransforms> make_full_transforms(devices::Queue& queue, Size size);
}

}  // namespace pulvinar::kernels
