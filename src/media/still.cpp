#include "media/still.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>

#include "core/error.h"
#include "core/text.h"
#include "media/libav/scaler.h"
#include "media/locator.h"
#include "media/reader.h"

namespace pulvinar::media {
namespace {

bool is_gif_name(const std::filesystem::path& path) {
  return lower_case(path.extension().string()) == ".gif";
}

/// The decoder conceals the missing part of a truncated JPEG without reporting it.
bool is_cut_jpeg(const std::filesystem::path& path) {
  constexpr int kMarker = 0xFF, kStartOfImage = 0xD8, kEndOfImage = 0xD9, kStartOfScan = 0xDA;
  std::ifstream file(path, std::ios::binary);
  if (file.get() != kMarker || file.get() != kStartOfImage) return false;
  // The segments before the scan are stepped over, as a thumbnail among them has its own end.
  for (int kind = 0; kind != kStartOfScan;) {
    if (file.get() != kMarker) return false;
    while ((kind = file.get()) == kMarker) continue;
    const int high = file.get();
    file.ignore(std::max(high * 256 + file.get() - 2, 0));
  }
  while (file.ignore(std::numeric_limits<std::streamsize>::max(), kMarker).good()) {
    if (file.peek() == kEndOfImage) return false;
  }
  return true;
}

void append_plane(const std::uint8_t* rows, std::ptrdiff_t stride, Size size,
                  std::vector<std::uint8_t>& planes) {
  for (int y = 0; y < size.height; ++y, rows += stride) {
    planes.insert(planes.end(), rows, rows + size.width);
  }
}

/// Converts through libav's own frames, as its SIMD code may access bytes beyond a row.
std::vector<std::uint8_t> converted_planes(const Pixels& source, Size size, bool in_color) {
  thread_local Scaler scaler;  // Most data sets have one size, for which it is set up once.
  const FramePtr frame = make_frame();
  const Pixels target = prepare_frame(
      *frame, {size, in_color ? AV_PIX_FMT_GBRP : AV_PIX_FMT_GRAY8, source.type.matrix, true});
  scaler.convert(source, target);
  std::vector<std::uint8_t> planes;
  planes.reserve(size.area() * (in_color ? 3 : 1));
  for (const int plane : in_color ? std::vector{2, 0, 1} : std::vector{0}) {
    append_plane(target.planes[plane], target.strides[plane], size, planes);
  }
  return planes;
}

}  // namespace

bool is_still_name(const std::filesystem::path& path) {
  return is_image_name(path) || is_gif_name(path);
}

devices::PictureBuffer read_still(const std::filesystem::path& path) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) {
    throw Error(fmt::format("{} is no file; check the name", path.string()));
  }
  ReaderOptions options;
  options.threads = 1;
  options.flatten_alpha = true;
  Reader reader(path == "-" ? "./-" : path.string(), options);
  std::optional<Frame> frame = reader.read();
  if (!is_still_name(path) && reader.read()) {
    throw Error(fmt::format("{} is a video; give images, or use 'pulvinar run'", path.string()));
  }
  if (!frame || reader.damage().any() || is_cut_jpeg(path)) {
    throw Error(fmt::format("{} is damaged or cut short; replace it", path.string()));
  }
  return std::move(frame->buffer);
}

bool has_color(const Picture& picture) {
  const auto is_tinted = [](int chroma) { return std::abs(chroma - 128) > 4; };
  const Size size = picture.format.chroma_size();
  const int step = picture.format.chroma_step();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width * step; x += step) {
      if (is_tinted(picture.cb(x, y)) || is_tinted(picture.cr(x, y))) return true;
    }
  }
  return false;
}

std::vector<std::uint8_t> scaled_planes(const Picture& picture, Size size, int channels) {
  return converted_planes(pixels_of(picture), size, channels == 3);
}

std::vector<std::uint8_t> scaled_planes(ImageView<const std::uint8_t> grey, Size size,
                                        int channels) {
  std::vector<std::uint8_t> planes;
  if (size == grey.size) {
    append_plane(grey.data, grey.stride, size, planes);
  } else {
    const FramePtr frame = make_frame();
    const Pixels source =
        prepare_frame(*frame, {grey.size, AV_PIX_FMT_GRAY8, AVCOL_SPC_SMPTE170M, true});
    for (std::ptrdiff_t y = 0; y < grey.size.height; ++y) {
      std::copy_n(grey.row(y), grey.size.width, source.planes[0] + y * source.strides[0]);
    }
    planes = converted_planes(source, size, false);
  }
  planes.resize(size.area() * channels);
  for (int channel = 1; channel < channels; ++channel) {
    std::copy_n(planes.begin(), size.area(), planes.begin() + channel * size.area());
  }
  return planes;
}

}  // namespace pulvinar::media
