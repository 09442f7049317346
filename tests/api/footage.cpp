#include "api/footage.h"

#include <fmt/core.h>

#include <map>
#include <string_view>

#include "support/scratch_folder.h"

namespace pulvinar::test {
namespace {

/// The channels of each plane. Lower case is at half the size. C is U and V in turn, and a point is
/// a low byte.
const std::map<PixelFormat, std::vector<std::string_view>> kPlanes{
    {PixelFormat::i420, {"Y", "u", "v"}},
    {PixelFormat::nv12, {"Y", "uv"}},
    {PixelFormat::i444, {"Y", "U", "V"}},
    {PixelFormat::gray8, {"Y"}},
    {PixelFormat::rgb, {"RGB"}},
    {PixelFormat::bgr, {"BGR"}},
    {PixelFormat::rgba, {"RGBA"}},
    {PixelFormat::bgra, {"BGRA"}},
    {PixelFormat::argb, {"ARGB"}},
    {PixelFormat::abgr, {"ABGR"}},
    {PixelFormat::planar_rgb, {"R", "G", "B"}},
    {PixelFormat::yuy2, {"YC"}},
    {PixelFormat::p010, {".Y", ".u.v"}}};

int sample_of(char channel, int x, int y, int index) {
  if (channel == 'C') return sample_of(x % 2 == 0 ? 'U' : 'V', x - x % 2, y, index);
  if (channel == '.') return (x + y) / 2 % 2 * 64;
  const bool square = x >= 12 + 2 * index && x < 22 + 2 * index && y >= 18 && y < 28;
  const int grain = (x * 7 + y * 13 + channel) % 5;
  if (channel == 'A') return (x + y) % 256;
  if (channel == 'U' || channel == 'u') return square ? 100 : 128;
  if (channel == 'V' || channel == 'v') return square ? 200 : 128;
  return grain + (!square ? 60 : channel == 'R' ? 250 : channel == 'Y' ? 220 : 150);
}

}  // namespace

SceneFrame::SceneFrame(int index, PixelFormat format, Size size, int gap) : layout_{format, size} {
  for (int plane = 0; const std::string_view channels : kPlanes.at(format)) {
    const int step = channels.back() >= 'a' ? 2 : 1;
    const int width = format == PixelFormat::yuy2 ? size.width + size.width % 2 : size.width;
    for (int y = 0; y < size.height; y += step) {
      for (int x = 0; x < width; x += step) {
        for (const char channel : channels)
          bytes_ += static_cast<char>(sample_of(channel, x, y, index));
      }
      bytes_.append(gap, '#');
    }
    layout_.strides[plane++] =
        gap == 0 ? 0 : (width + step - 1) / step * std::ssize(channels) + gap;
  }
}

Frame SceneFrame::frame() const {
  Frame frame = layout_;
  frame.planes[0] = bytes_.data();
  return frame;
}

Canvas SceneFrame::canvas() {
  return {{bytes_.data()}, layout_.strides};
}

std::string write_scene(const std::string& path, int frames, Size size) {
  std::string video =
      fmt::format("YUV4MPEG2 W{} H{} F25:1 Ip A1:1 C420jpeg\n", size.width, size.height);
  for (int index = 0; index < frames; ++index)
    video += "FRAME\n" + SceneFrame(index, PixelFormat::i420, size).bytes();
  write_file(path, video);
  return path;
}

std::string map_bytes(const Result& result) {
  const Map map = result.map();
  return {reinterpret_cast<const char*>(map.values.get()), map.size.area() * sizeof(float)};
}

void Transcript::add(const Result& result) {
  records += result.json() + '\n';
  maps += map_bytes(result);
}

Transcript transcript_of(Processor processor, int frames, PixelFormat format, int gap) {
  Transcript transcript;
  for (int index = 0; index < frames; ++index) {
    transcript.add(processor.process(SceneFrame(index, format, {64, 48}, gap).frame()));
  }
  return transcript;
}

}  // namespace pulvinar::test
