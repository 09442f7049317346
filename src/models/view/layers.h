#pragma once

#include <cstdint>
#include <vector>

#include "devices/picture_buffer.h"
#include "devices/plane_batch.h"
#include "kernels/draw/painter.h"

namespace pulvinar::models {

/// What stages add to the drawing of one frame, below the heat. Its pixels are on one device, and
/// have the frame's size and format.
struct Layers {
  struct Mask {
    devices::PlaneBatch<std::uint8_t> pixels;  ///< Non-zero pixels are painted with `ink`.
    kernels::Ink ink;
  };

  devices::PictureBuffer picture{};  ///< If it has an owner, it is shown in place of the frame.
  bool on_black = false;             ///< Neither is shown.
  std::vector<kernels::Mark> marks{};
  std::vector<Mask> masks{};

  [[nodiscard]] bool is_empty() const {
    return !picture.owner && !on_black && marks.empty() && masks.empty();
  }
};

}  // namespace pulvinar::models
