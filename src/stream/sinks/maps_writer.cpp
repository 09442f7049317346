#include "stream/sinks/maps_writer.h"

#include <fmt/core.h>

#include <bit>
#include <stdexcept>
#include <string_view>

#include "core/text.h"

namespace pulvinar::stream {
namespace {

static_assert(std::endian::native == std::endian::little);

/// Version 1.0 of NumPy's format. Its length is fixed, so that the count can be written later.
std::string npy_header(std::int64_t frames, Size size) {
  constexpr std::size_t kHeaderBytes = 128;
  std::string header("\x93NUMPY\x01\x00", 8);
  header += {static_cast<char>(kHeaderBytes - header.size() - 2), '\0'};
  header += fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}, {}), }}",
                        frames, size.height, size.width);
  header.resize(kHeaderBytes - 1, ' ');
  return header + '\n';
}

std::string_view bytes_of(const float* values, std::ptrdiff_t count) {
  return {reinterpret_cast<const char*>(values), sizeof(float) * count};
}

}  // namespace

bool holds_png_maps(std::string_view target) {
  return lower_case(target).ends_with(".png");
}

MapsWriter::MapsWriter(const std::string& target, Size size, const SinkOptions& options)
    : sink_(target, options),
      spool_(sink_.is_seekable() ? nullptr : ByteSink::temporary()),
      size_(size),
      live_(options.live) {}

void MapsWriter::write(ImageView<const float> map) {
  if (map.size != size_) throw std::logic_error("a map differs in size from its file");
  if (frames_ == 0) file().append(npy_header(0, size_));
  if (map.stride == size_.width) {
    file().append(bytes_of(map.data, size_.area()));
  } else {
    for (int y = 0; y < size_.height; ++y) file().append(bytes_of(map.row(y), size_.width));
  }
  ++frames_;
  if (live_) file().replace_start(npy_header(frames_, size_));
}

void MapsWriter::finish() {
  if (frames_ == 0) file().append(npy_header(0, size_));
  file().replace_start(npy_header(frames_, size_));
  if (spool_) spool_->copy_to(sink_);
}

}  // namespace pulvinar::stream
