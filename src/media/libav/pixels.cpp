#include "media/libav/pixels.h"

extern "C" {
#include <libavutil/hwcontext.h>
}

#include <algorithm>

namespace pulvinar::media {

ColorMatrix matrix_of(AVColorSpace space) {
  switch (space) {
    case AVCOL_SPC_BT709:
    case AVCOL_SPC_SMPTE240M:
      return ColorMatrix::bt709;
    case AVCOL_SPC_BT2020_NCL:
    case AVCOL_SPC_BT2020_CL:
      return ColorMatrix::bt2020;
    default:
      return ColorMatrix::bt601;
  }
}

AVColorSpace space_of(ColorMatrix matrix) {
  return matrix == ColorMatrix::bt709    ? AVCOL_SPC_BT709
         : matrix == ColorMatrix::bt2020 ? AVCOL_SPC_BT2020_NCL
                                         : AVCOL_SPC_SMPTE170M;
}

AVPixelFormat without_range(AVPixelFormat format) {
  switch (format) {
    case AV_PIX_FMT_YUVJ411P:
      return AV_PIX_FMT_YUV411P;
    case AV_PIX_FMT_YUVJ420P:
      return AV_PIX_FMT_YUV420P;
    case AV_PIX_FMT_YUVJ422P:
      return AV_PIX_FMT_YUV422P;
    case AV_PIX_FMT_YUVJ440P:
      return AV_PIX_FMT_YUV440P;
    case AV_PIX_FMT_YUVJ444P:
      return AV_PIX_FMT_YUV444P;
    default:
      return format;
  }
}

PixelType type_of(const PictureFormat& format) {
  const AVPixelFormat layout = format.layout == ChromaLayout::planar_420   ? AV_PIX_FMT_YUV420P
                               : format.layout == ChromaLayout::planar_444 ? AV_PIX_FMT_YUV444P
                                                                           : AV_PIX_FMT_NV12;
  return {format.size, layout, space_of(format.matrix), format.full_range};
}

Pixels pixels_of(const AVFrame& frame, ColorMatrix untagged) {
  const AVPixelFormat stored =
      frame.hw_frames_ctx != nullptr
          ? reinterpret_cast<const AVHWFramesContext*>(frame.hw_frames_ctx->data)->sw_format
          : static_cast<AVPixelFormat>(frame.format);
  Pixels pixels;
  PixelType& type = pixels.type;
  type = {{frame.width, frame.height}, without_range(stored), frame.colorspace, false};
  type.full_range = frame.color_range == AVCOL_RANGE_JPEG || type.format != stored ||
                    type.is_rgb() || (type.is_grey() && frame.color_range != AVCOL_RANGE_MPEG);
  if (type.is_rgb() || type.is_grey()) {
    type.matrix = AVCOL_SPC_SMPTE170M;
  } else if (type.matrix == AVCOL_SPC_UNSPECIFIED || type.matrix == AVCOL_SPC_RESERVED) {
    type.matrix = space_of(untagged);
  } else if (type.matrix != AVCOL_SPC_SMPTE240M && type.matrix != AVCOL_SPC_FCC) {
    type.matrix = space_of(matrix_of(type.matrix));
  }
  std::copy_n(frame.data, pixels.planes.size(), pixels.planes.begin());
  std::copy_n(frame.linesize, pixels.strides.size(), pixels.strides.begin());
  return pixels;
}

Pixels pixels_of(const Picture& picture) {
  const auto stride = [](auto plane) { return static_cast<int>(plane.stride); };
  const bool planar = picture.format.chroma_step() == 1;
  return {type_of(picture.format),
          {picture.luma.data, picture.cb.data, planar ? picture.cr.data : nullptr},
          {stride(picture.luma), stride(picture.cb), planar ? stride(picture.cr) : 0}};
}

Pixels pixels_of(const DeepPicture& picture, const PixelType& colors) {
  Pixels pixels{{picture.planes[0].size, AV_PIX_FMT_YUV420P10, colors.matrix, colors.full_range}};
  for (std::size_t index = 0; const ImageView<std::uint16_t>& plane : picture.planes) {
    pixels.planes[index] = reinterpret_cast<std::uint8_t*>(plane.data);
    pixels.strides[index++] = static_cast<int>(plane.stride * sizeof *plane.data);
  }
  return pixels;
}

std::optional<Picture> as_picture(const Pixels& pixels, const PictureFormat& format) {
  if (pixels.type != type_of(format) || pixels.strides[0] < 0) return std::nullopt;
  const ImageView<std::uint8_t> cb{pixels.planes[1], format.chroma_size(), pixels.strides[1]};
  const ImageView<std::uint8_t> cr =
      format.chroma_step() == 1
          ? ImageView<std::uint8_t>{pixels.planes[2], cb.size, pixels.strides[2]}
          : ImageView<std::uint8_t>{cb.data + 1, cb.size, cb.stride};
  return Picture{format, {pixels.planes[0], format.size, pixels.strides[0]}, cb, cr};
}

Pixels prepare_frame(AVFrame& frame, const PixelType& type) {
  if (av_frame_is_writable(&frame) == 0 || frame.format != type.format ||
      Size{frame.width, frame.height} != type.size) {
    av_frame_unref(&frame);
    frame.width = type.size.width;
    frame.height = type.size.height;
    frame.format = type.format;
    check(av_frame_get_buffer(&frame, 0), "allocate a picture");
  }
  Pixels pixels = pixels_of(frame, ColorMatrix::bt709);
  pixels.type = type;
  return pixels;
}

}  // namespace pulvinar::media
