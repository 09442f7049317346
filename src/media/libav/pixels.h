#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/deep_picture.h"
#include "devices/picture_buffer.h"
#include "media/libav/handles.h"

namespace pulvinar::media {

/// A picture's size, pixel format, colour matrix and range, all specified.
struct PixelType {
  Size size;
  AVPixelFormat format = AV_PIX_FMT_NONE;  ///< Never one of the "yuvj" aliases.
  AVColorSpace matrix = AVCOL_SPC_BT709;
  bool full_range = false;

  [[nodiscard]] const AVPixFmtDescriptor& traits() const { return *av_pix_fmt_desc_get(format); }
  [[nodiscard]] bool has_palette() const { return (traits().flags & AV_PIX_FMT_FLAG_PAL) != 0; }
  [[nodiscard]] bool is_rgb() const {
    return has_palette() || (traits().flags & AV_PIX_FMT_FLAG_RGB) != 0;
  }
  [[nodiscard]] bool is_grey() const { return !is_rgb() && traits().nb_components <= 2; }

  friend bool operator==(const PixelType&, const PixelType&) = default;
};

/// A view of a picture in any of libav's formats.
struct Pixels {
  PixelType type;
  std::array<std::uint8_t*, 4> planes{};
  std::array<int, 4> strides{};
};

/// The closest ColorMatrix.
ColorMatrix matrix_of(AVColorSpace space);
AVColorSpace space_of(ColorMatrix matrix);

/// `yuvj420p` and its like are other names for a full range.
AVPixelFormat without_range(AVPixelFormat format);

PixelType type_of(const PictureFormat& format);

/// `untagged` is used if the frame has no matrix tag. A GPU frame has its surface's format.
Pixels pixels_of(const AVFrame& frame, ColorMatrix untagged);
Pixels pixels_of(const Picture& picture);

/// It has the matrix and the range of `colors`.
Pixels pixels_of(const DeepPicture& picture, const PixelType& colors);

/// The same bytes as one of our pictures, if they are laid out as `format` says.
std::optional<Picture> as_picture(const Pixels& pixels, const PictureFormat& format);

/// Makes `frame` a writable one of this type. It keeps the buffers that nobody else holds.
Pixels prepare_frame(AVFrame& frame, const PixelType& type);

}  // namespace pulvinar::media
