#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "pulvinar/color.h"
#include "pulvinar/geometry.h"

namespace pulvinar {

/// But for `p010`, a sample is one byte. The names of packed formats give the order of the bytes.
/// Alpha is not looked at, and drawing keeps it, so `rgba` also serves for RGBx.
enum class PixelFormat {
  i420,  ///< Planes of Y', Cb and Cr. Chroma has half the width and height, rounded up.
  nv12,  ///< The same in two planes: Y', and Cb and Cr in turn.
  i444,  ///< Planes of Y', Cb and Cr, all of full size.
  gray8,
  rgb,
  bgr,
  rgba,
  bgra,
  argb,
  abgr,
  planar_rgb,  ///< Planes of R, G and B, as in a tensor of channels x height x width.
  yuy2,        ///< Y', Cb, Y', Cr for every two pixels of a row.
  p010,  ///< As `nv12`, in the high bits of 16, with the low byte first. It is analysed in 8 bits.
};

/// A view of the caller's pixels: upright, progressive, and of standard dynamic range. They are
/// only read, and only until the call that is given them returns.
struct Frame {
  PixelFormat format = PixelFormat::i420;
  Size size{};  ///< From 1 to 16384 a side, and at most 16384 x 8704 pixels.

  /// The top rows. A later plane that is null follows the one before it. No alignment is needed.
  std::array<const void*, 3> planes{};

  /// Bytes from one row to the next: at least those of a row, or 0 for exactly those.
  std::array<std::ptrdiff_t, 3> strides{};

  /// In seconds; without it, 1/25 s after the frame before. It paces the heat and the regions, and
  /// has no bearing on the map. A time that does not rise counts as such a step too.
  std::optional<double> time{};

  /// Frames that were left out since the last one, so that motion is not taken as faster for it.
  int dropped_before = 0;

  Ratio pixel_aspect{};  ///< A pixel's width to its height.

  /// Of Y'CbCr. Without it, the one that is assumed for a file of this size that does not say.
  std::optional<ColorMatrix> matrix{};

  /// Whether Y' spans 0 to 255, and not 16 to 235. Without it, only `gray8` does. RGB always does.
  std::optional<bool> full_range{};

  /// The CUDA device that holds the pixels, where its primary context reaches them; none for the
  /// host. Such pixels never cross to the host.
  std::optional<int> cuda_device{};

  /// The `cudaStream_t` whose work so far must finish before the pixels, or those of a Canvas, are
  /// touched. Null is the default stream.
  void* cuda_stream = nullptr;

  std::array<std::uint64_t, 4> reserved{};  ///< For later versions: leave it zero.
};

/// Where the drawing of a frame goes. It has that frame's format and size, and is on its device.
/// It is either the frame's own pixels, or apart from them. The members are as in Frame.
struct Canvas {
  std::array<void*, 3> planes{};
  std::array<std::ptrdiff_t, 3> strides{};
};

}  // namespace pulvinar
