#pragma once

#include <cstdint>
#include <memory>

#include "core/image_view.h"
#include "devices/device.h"
#include "kernels/hmax/layout.h"

namespace pulvinar::kernels {

/// HMAX from grey pictures to C1: the pyramid, S1's Gabor filters, and the maximum over nearby
/// places and two levels. Its workspace grows with the batch.
class EdgePooler {
 public:
  virtual ~EdgePooler() = default;

  /// `cells` gets a plane for each orientation of each picture, laid out as `layout.cells`, with
  /// zeros outside the levels.
  virtual void run(const hmax::Layout& layout, Planes<const std::uint8_t> pictures,
                   Planes<float> cells) = 0;
};

namespace cpu {
std::unique_ptr<EdgePooler> make_edge_pooler(devices::Queue& queue, hmax::Variant variant);
}
namespace cuda {
std::unique_ptr<EdgePooler> make_edge_pooler(devices::Queue& queue, hmax::Variant variant);
}

}  // namespace pulvinar::kernels
