#include "media_test.h"

#include <cmath>

#include "devices/cpu/cpu_device.h"

/// x265 loses its parameter block each time that it is opened.
// NOLINTNEXTLINE(readability-identifier-naming): LeakSanitizer looks for this name.
extern "C" [[gnu::visibility("default")]] const char* __lsan_default_suppressions() {
  return "leak:libx265.so";
}

namespace pulvinar::media {

std::ptrdiff_t MediaTest::file_count() const {
  return std::distance(std::filesystem::directory_iterator(folder_.path()), {});
}

std::vector<double> Reading::times() const {
  std::vector<double> result;
  result.reserve(frames.size());
  for (const Frame& frame : frames) result.push_back(frame.time);
  return result;
}

Reading read_all(Reader& reader) {
  std::vector<Frame> frames;
  while (std::optional<Frame> frame = reader.read()) frames.push_back(std::move(*frame));
  return {reader.info(), std::move(frames), reader.damage()};
}

Reading read_all(const std::string& input, const ReaderOptions& options) {
  Reader reader(input, options);
  return read_all(reader);
}

std::string transcode(const std::string& input, const std::string& output, ReaderOptions reading,
                      const EncoderOptions& writing) {
  reading.passthrough = true;
  Reader reader(input, reading);
  Writer writer(output, reader.tracks(), reader.info().format, writing);
  while (const std::optional<Frame> frame = reader.read()) {
    writer.write(frame->buffer, *frame, frame->device);
  }
  writer.finish(reader.trailing_passthrough());
  writer.commit();
  return output;
}

std::string bytes_of(ImageView<std::uint8_t> plane, int step) {
  std::string bytes;
  for (int y = 0; y < plane.size.height; ++y) {
    const char* row = reinterpret_cast<const char*>(plane.row(y));
    if (step == 1) bytes.append(row, plane.size.width);
    for (int x = 0; step > 1 && x < plane.size.width; ++x) bytes += row[x * step];
  }
  return bytes;
}

std::string bytes_of(const Picture& picture) {
  const int step = picture.format.chroma_step();
  return bytes_of(picture.luma) + bytes_of(picture.cb, step) + bytes_of(picture.cr, step);
}

devices::PictureBuffer flat_picture(const PictureFormat& format, int luma, int cb, int cr) {
  devices::PictureBuffer buffer =
      devices::allocate_picture(devices::make_cpu_device()->memory(), format);
  const auto fill = [](ImageView<std::uint8_t> plane, int step, int value) {
    for (int y = 0; y < plane.size.height; ++y) {
      for (int x = 0; x < plane.size.width; ++x) plane(x * step, y) = value;
    }
  };
  fill(buffer.picture.luma, 1, luma);
  fill(buffer.picture.cb, format.chroma_step(), cb);
  fill(buffer.picture.cr, format.chroma_step(), cr);
  return buffer;
}

double mean_difference(const std::string& first, const std::string& second) {
  if (first.size() != second.size() || first.empty()) return INFINITY;
  double sum = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    sum += std::abs(static_cast<std::uint8_t>(first[i]) - static_cast<std::uint8_t>(second[i]));
  }
  return sum / first.size();
}

double difference_as_shown(const std::string& first, const std::string& second) {
  const std::string shrink = "scale=8:8:flags=area+accurate_rnd+full_chroma_int";
  return mean_difference(decode_frames(first, "rgb24", shrink),
                         decode_frames(second, "rgb24", shrink));
}

std::vector<double> steps(int count, double step, double first) {
  std::vector<double> times(count);
  for (int i = 0; i < count; ++i) times[i] = first + i * step;
  return times;
}

}  // namespace pulvinar::media
