#include "api/surface.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <span>
#include <string_view>

#include "core/error.h"
#include "core/limits.h"
#include "devices/cuda_module.h"

namespace pulvinar::api {
namespace {

constexpr std::ptrdiff_t kLongestStride = std::ptrdiff_t{1} << 30;

struct Layout {
  int planes;
  ChromaLayout chroma;
  std::string_view packing{};  ///< The bytes of a pixel, if it has several.
};

/// In the order of PixelFormat.
constexpr std::array kLayouts{
    Layout{3, ChromaLayout::planar_420},         Layout{2, ChromaLayout::interleaved_420},
    Layout{3, ChromaLayout::planar_444},         Layout{1, ChromaLayout::planar_420},
    Layout{1, ChromaLayout::planar_444, "RGB"},  Layout{1, ChromaLayout::planar_444, "BGR"},
    Layout{1, ChromaLayout::planar_444, "RGBA"}, Layout{1, ChromaLayout::planar_444, "BGRA"},
    Layout{1, ChromaLayout::planar_444, "ARGB"}, Layout{1, ChromaLayout::planar_444, "ABGR"},
    Layout{3, ChromaLayout::planar_444},         Layout{1, ChromaLayout::planar_444, "YC"},
    Layout{2, ChromaLayout::interleaved_420},
};

const Layout& layout_of(PixelFormat format) {
  const auto index = static_cast<std::size_t>(format);
  if (index >= kLayouts.size()) throw UsageError("the frame's format is no PixelFormat");
  return kLayouts[index];
}

void check_size(Size size) {
  const auto [shorter, longer] = std::minmax(size.width, size.height);
  if (shorter >= 1 && longer <= limits::kFrameSide && size.area() <= limits::kFramePixels) return;
  throw UsageError(
      fmt::format("a frame cannot be {}x{}: the limits are 1 to {} pixels a side, and {} in all",
                  size.width, size.height, limits::kFrameSide, limits::kFramePixels));
}

Surface::Kind kind_of(const Frame& frame) {
  check_size(frame.size);
  const ColorMatrix matrix = frame.matrix.value_or(customary_matrix(frame.size));
  if (matrix < ColorMatrix::bt601 || matrix > ColorMatrix::bt2020) {
    throw UsageError("the frame's matrix is no ColorMatrix");
  }
  if (frame.reserved != Frame().reserved) {
    throw UsageError("the frame uses what this library does not know; update the library");
  }
  Surface::Kind kind{frame.format, {frame.size, layout_of(frame.format).chroma, matrix}, {}};
  kind.format.full_range = frame.full_range.value_or(kind.is_grey());
  if (kind.is_grey()) kind.format.matrix = ColorMatrix::bt601;  // As for a file.
  if (kind.is_rgb()) kind.format = kernels::format_for_rgb(frame.size);
  if (frame.cuda_device) kind.device = {devices::DeviceKind::cuda, *frame.cuda_device};
  return kind;
}

const std::uint8_t* end_of(ImageView<std::uint8_t> plane) {
  return plane.row(plane.size.height - 1) + plane.size.width;
}

}  // namespace

void check_pixel_aspect(const Frame& frame) {
  if (frame.pixel_aspect.numerator <= 0 || frame.pixel_aspect.denominator <= 0) {
    throw UsageError("both terms of the frame's pixel aspect must be above 0");
  }
}

Surface::Surface(const Frame& frame) : kind_(kind_of(frame)), stream_(frame.cuda_stream) {
  Canvas pixels{.strides = frame.strides};  // The engine has one type of view, for reading too.
  std::ranges::transform(frame.planes, pixels.planes.begin(),
                         [](const void* plane) { return const_cast<void*>(plane); });
  lay_out(pixels, "frame");
}

Surface::Surface(const Frame& frame, const Canvas& canvas)
    : kind_(kind_of(frame)), stream_(frame.cuda_stream) {
  lay_out(canvas, "canvas");
}

void Surface::lay_out(const Canvas& canvas, const char* owner) {
  if (canvas.planes[0] == nullptr) throw UsageError(fmt::format("the {} has no pixels", owner));
  const Layout& layout = layout_of(kind_.pixels);
  plane_count_ = layout.planes;
  std::uint8_t* next = nullptr;
  for (int index = 0; index < plane_count_; ++index) {
    Size bytes = index == 0 ? kind_.format.size : kind_.format.chroma_size();
    bytes.width *=
        index == 0 ? std::max<int>(1, layout.packing.size()) : kind_.format.chroma_step();
    if (kind_.pixels == PixelFormat::yuy2) bytes.width = round_up(bytes.width, 4);
    if (kind_.pixels == PixelFormat::p010) bytes.width *= 2;
    const std::ptrdiff_t stride = canvas.strides[index] == 0 ? bytes.width : canvas.strides[index];
    if (stride < bytes.width || stride > kLongestStride) {
      throw UsageError(
          fmt::format("plane {} of the {} has a stride of {}; it must be from {} to {}", index,
                      owner, stride, bytes.width, kLongestStride));
    }
    auto* given = static_cast<std::uint8_t*>(canvas.planes[index]);
    planes_[index] = {given != nullptr ? given : next, bytes, stride};
    next = planes_[index].row(bytes.height);
  }
}

Picture Surface::picture() const {
  const Size chroma = kind_.format.chroma_size();
  const ImageView<std::uint8_t> cb{planes_[1].data, chroma, planes_[1].stride};
  if (plane_count_ == 2) return {kind_.format, planes_[0], cb, {cb.data + 1, chroma, cb.stride}};
  return {kind_.format, planes_[0], cb, planes_[2]};
}

kernels::RgbPicture Surface::rgb() const {
  const std::string_view packing = layout_of(kind_.pixels).packing;
  if (packing.empty()) return {1, planes_[0], planes_[1], planes_[2], {}};
  const auto channel = [&](char letter) -> ImageView<std::uint8_t> {
    const std::size_t offset = packing.find(letter);
    if (offset == std::string_view::npos) return {};
    return {planes_[0].data + offset, kind_.format.size, planes_[0].stride};
  };
  return {static_cast<int>(packing.size()), channel('R'), channel('G'), channel('B'), channel('A')};
}

std::array<kernels::Samples, 3> Surface::samples() const {
  const bool is_wide = kind_.pixels == PixelFormat::p010;
  const auto channel = [&](int plane, int offset, Size size, int step) {
    return kernels::Samples{
        {planes_[plane].data + offset, size, planes_[plane].stride}, step, is_wide};
  };
  const Size size = kind_.format.size;
  const Size chroma{ceil_div(size.width, 2), is_wide ? ceil_div(size.height, 2) : size.height};
  if (is_wide) return {channel(0, 0, size, 2), channel(1, 0, chroma, 4), channel(1, 2, chroma, 4)};
  return {channel(0, 0, size, 2), channel(0, 1, chroma, 4), channel(0, 3, chroma, 4)};
}

bool Surface::overlaps(const Surface& other) const {
  const std::less<const std::uint8_t*> before;
  for (const auto& own : std::span(planes_).first(plane_count_)) {
    for (const auto& theirs : std::span(other.planes_).first(other.plane_count_)) {
      if (before(own.data, end_of(theirs)) && before(theirs.data, end_of(own))) return true;
    }
  }
  return false;
}

void Surface::await(devices::Queue& queue) const {
  if (kind_.device) devices::cuda_devices().wait_for_stream(queue, stream_);
}

}  // namespace pulvinar::api
