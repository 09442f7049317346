#include "gst/video_format.h"

#include <algorithm>
#include <array>
#include <string>

#include "gst/cuda_memory.h"

namespace pulvinar::gst {
namespace {

struct FormatPair {
  GstVideoFormat theirs;
  PixelFormat ours;
};

// In the order of preference: the library analyses Y'CbCr. Formats that differ only in the order
// of their planes are one to it.
constexpr auto kFormats = std::to_array<FormatPair>({
    {GST_VIDEO_FORMAT_I420, PixelFormat::i420},
    {GST_VIDEO_FORMAT_NV12, PixelFormat::nv12},
    {GST_VIDEO_FORMAT_YV12, PixelFormat::i420},
    {GST_VIDEO_FORMAT_Y444, PixelFormat::i444},
    {GST_VIDEO_FORMAT_RGBA, PixelFormat::rgba},
    {GST_VIDEO_FORMAT_BGRA, PixelFormat::bgra},
    {GST_VIDEO_FORMAT_ARGB, PixelFormat::argb},
    {GST_VIDEO_FORMAT_ABGR, PixelFormat::abgr},
    {GST_VIDEO_FORMAT_RGBx, PixelFormat::rgba},
    {GST_VIDEO_FORMAT_BGRx, PixelFormat::bgra},
    {GST_VIDEO_FORMAT_xRGB, PixelFormat::argb},
    {GST_VIDEO_FORMAT_xBGR, PixelFormat::abgr},
    {GST_VIDEO_FORMAT_RGB, PixelFormat::rgb},
    {GST_VIDEO_FORMAT_BGR, PixelFormat::bgr},
    {GST_VIDEO_FORMAT_RGBP, PixelFormat::planar_rgb},
    {GST_VIDEO_FORMAT_BGRP, PixelFormat::planar_rgb},
    {GST_VIDEO_FORMAT_GBR, PixelFormat::planar_rgb},
    {GST_VIDEO_FORMAT_GRAY8, PixelFormat::gray8},
    {GST_VIDEO_FORMAT_YUY2, PixelFormat::yuy2},
    {GST_VIDEO_FORMAT_P010_10LE, PixelFormat::p010},
});

std::optional<ColorMatrix> matrix_of(const GstVideoColorimetry& colorimetry) {
  switch (colorimetry.matrix) {
    case GST_VIDEO_COLOR_MATRIX_FCC:
    case GST_VIDEO_COLOR_MATRIX_BT601:
      return ColorMatrix::bt601;
    case GST_VIDEO_COLOR_MATRIX_SMPTE240M:
    case GST_VIDEO_COLOR_MATRIX_BT709:
      return ColorMatrix::bt709;
    case GST_VIDEO_COLOR_MATRIX_BT2020:
      return ColorMatrix::bt2020;
    default:
      return std::nullopt;
  }
}

}  // namespace

Owned<GstCaps> supported_caps() {
  std::string formats;
  for (const FormatPair& pair : kFormats) {
    formats.append(formats.empty() ? "" : ",").append(gst_video_format_to_string(pair.theirs));
  }
  const std::string fields =
      ",format={" + formats + "},width=[1,16384],height=[1,16384],framerate=" GST_VIDEO_FPS_RANGE;
  const std::string on_gpu = std::string("video/x-raw(") + cuda::kCapsFeature + ")";
  return Owned<GstCaps>(
      gst_caps_from_string(("video/x-raw" + fields + ";" + on_gpu + fields).c_str()));
}

std::optional<VideoFormat> VideoFormat::from_caps(const GstCaps* caps) {
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, caps)) return std::nullopt;
  const auto* pair = std::ranges::find(kFormats, GST_VIDEO_INFO_FORMAT(&info), &FormatPair::theirs);
  if (pair == kFormats.end()) return std::nullopt;

  Frame frame{.format = pair->ours, .size = {info.width, info.height}};
  if (info.par_n > 0 && info.par_d > 0) frame.pixel_aspect = {info.par_n, info.par_d};
  // Where the caps give no colorimetry, `info` holds a guess. Use the library's, to match the
  // command line.
  if (!GST_VIDEO_INFO_IS_RGB(&info) &&
      gst_structure_has_field(gst_caps_get_structure(caps, 0), "colorimetry")) {
    if (GST_VIDEO_INFO_IS_YUV(&info)) frame.matrix = matrix_of(info.colorimetry);
    if (info.colorimetry.range != GST_VIDEO_COLOR_RANGE_UNKNOWN) {
      frame.full_range = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
    }
  }
  return VideoFormat{info, frame};
}

GstClockTime VideoFormat::duration(int count) const {
  if (info.fps_n <= 0) return GST_CLOCK_TIME_NONE;
  return gst_util_uint64_scale_int_ceil(count * GST_SECOND, info.fps_d, info.fps_n);
}

}  // namespace pulvinar::gst
