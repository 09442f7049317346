#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "core/picture.h"
#include "devices/device.h"

namespace pulvinar::kernels {

/// A colour with alpha, in the picture's own matrix and range.
struct Ink {
  std::uint8_t luma = 0;
  std::uint8_t cb = 128;
  std::uint8_t cr = 128;
  std::uint8_t alpha = 0;  ///< 0 changes nothing, and 255 hides what is below.
};

/// As many as one byte shuffle can look up.
inline constexpr int kPaletteKnots = 16;

/// Inks at even steps from heat 0 to heat 1, joined by straight lines. The first must have alpha 0,
/// which is what makes cold areas free.
using Palette = std::array<Ink, kPaletteKnots>;

/// A filled rectangle, in luma pixels. What lies outside the picture is ignored.
struct Mark {
  Rect area;
  Ink ink;
};

enum class Backdrop {
  copy,    ///< The source, which has the target's format.
  halved,  ///< Means of 2x2 samples of the source. Its last row and column repeat as needed.
  black,
};

/// One picture, from the bottom up: a backdrop, heat, and marks in their order.
struct Painting {
  Picture target;
  Backdrop backdrop = Backdrop::copy;
  Picture source;  ///< In the target's chroma layout, and apart from it in memory.
  /// 0 to 1, or empty. It is stretched over the target by a quadratic B-spline.
  ImageView<const float> heat;
  Palette palette;
  std::span<const Mark> marks;
};

/// Draws directly in Y'CbCr. Rows may have any stride and alignment.
class Painter {
 public:
  virtual ~Painter() = default;

  /// Enqueues the paintings, whose targets must not overlap. Pictures are on the queue's device.
  /// Heat and marks are on the host, and are read before this returns.
  virtual void paint(std::span<const Painting> paintings) = 0;
};

namespace cpu {
std::unique_ptr<Painter> make_painter(devices::Queue& queue);
}

namespace cuda {
std::unique_ptr<Painter> make_painter(devices::Queue& queue);
}

}  // namespace pulvinar::kernels
