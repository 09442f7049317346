#pragma once

#include <cstdint>

#include "core/geometry.h"
#include "core/image_view.h"
#include "pulvinar/color.h"

namespace pulvinar {

enum class ChromaLayout {
  planar_420,
  interleaved_420,  ///< NV12, as hardware decoders write it.
  planar_444,
};

/// The matrix that players assume for untagged video.
constexpr ColorMatrix customary_matrix(Size size) {
  return size.width >= 1280 || size.height > 576 ? ColorMatrix::bt709 : ColorMatrix::bt601;
}

/// The luma coefficients Kr and Kb. Kg is 1 - Kr - Kb.
struct LumaShares {
  double red;
  double blue;
};

constexpr LumaShares luma_shares(ColorMatrix matrix) {
  if (matrix == ColorMatrix::bt601) return {0.299, 0.114};
  return matrix == ColorMatrix::bt709 ? LumaShares{0.2126, 0.0722} : LumaShares{0.2627, 0.0593};
}

/// Every picture inside the engine is upright, progressive, 8-bit Y'CbCr of standard dynamic range.
struct PictureFormat {
  Size size;
  ChromaLayout layout = ChromaLayout::planar_420;
  ColorMatrix matrix = ColorMatrix::bt709;
  bool full_range = false;

  [[nodiscard]] constexpr Size chroma_size() const {
    return layout == ChromaLayout::planar_444 ? size : size.decimated(2);
  }

  /// Bytes from one chroma sample to the next of the same plane.
  [[nodiscard]] constexpr int chroma_step() const {
    return layout == ChromaLayout::interleaved_420 ? 2 : 1;
  }

  friend constexpr bool operator==(const PictureFormat&, const PictureFormat&) = default;
};

/// A view of a picture's planes. Where chroma is interleaved, `cr.data` is `cb.data + 1`.
struct Picture {
  PictureFormat format;
  ImageView<std::uint8_t> luma;
  ImageView<std::uint8_t> cb;
  ImageView<std::uint8_t> cr;
};

/// `area` lies within the picture. Unless it is empty, it is widened to start on a chroma sample.
constexpr Picture part_of(const Picture& picture, Rect area) {
  PictureFormat format = picture.format;
  const int subsampling = format.layout == ChromaLayout::planar_444 ? 1 : 2;
  format.size = {area.width, area.height};
  if (format.size.area() == 0) return {format, {}, {}, {}};
  format.size = {area.width + area.x % subsampling, area.height + area.y % subsampling};
  area.x -= area.x % subsampling;
  area.y -= area.y % subsampling;
  const auto chroma = [&](ImageView<std::uint8_t> plane) {
    return ImageView<std::uint8_t>{
        &plane(area.x / subsampling * format.chroma_step(), area.y / subsampling),
        format.chroma_size(), plane.stride};
  };
  return {format,
          {&picture.luma(area.x, area.y), format.size, picture.luma.stride},
          chroma(picture.cb),
          chroma(picture.cr)};
}

}  // namespace pulvinar
