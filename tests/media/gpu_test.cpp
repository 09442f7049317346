#include <future>

#include "devices/discovery.h"
#include "media/codecs.h"
#include "media/segments.h"
#include "media_test.h"

namespace pulvinar::media {
namespace {

class Nvdec : public MediaTest {
 protected:
  void SetUp() override {
    if (const std::string problem = devices::list_gpus().problem; !problem.empty()) {
      GTEST_SKIP() << problem;
    }
    gpu = devices::open_device({devices::DeviceKind::cuda, 0});
    options.device = gpu.get();
  }

  std::string clip(const char* name, Size size, const std::string& more = "", int frames = 60) {
    return make_clip(at(name),
                     {.size = size, .frames = frames, .options = "-c:v libx264 -g 20 " + more});
  }

  std::string download(const Frame& frame) {
    if (frame.device == nullptr) return bytes_of(frame.buffer.picture);
    const auto copy = devices::allocate_picture(gpu->staging(), frame.buffer.picture.format);
    const auto queue = gpu->make_queue();
    devices::copy_picture(*queue, copy.picture, frame.buffer.picture);
    queue->finish();
    return bytes_of(copy.picture);
  }

  void expect_as_in_software(const Reading& reading, const std::string& path,
                             double tolerance = 0) {
    const Reading expected = read_all(path);
    ASSERT_EQ(reading.times(), expected.times());
    for (std::size_t i = 0; i < expected.frames.size(); ++i) {
      EXPECT_EQ(reading.frames[i].device, reading.info.device);
      ASSERT_LE(mean_difference(download(reading.frames[i]), download(expected.frames[i])),
                tolerance)
          << i;
    }
  }

  std::shared_ptr<devices::Device> gpu;
  ReaderOptions options;
};

TEST_F(Nvdec, FramesStayOnTheGpuAndEqualSoftwares) {
  for (const char* more : {"", "-bf 0", "-pix_fmt yuvj420p"}) {
    const std::string path = clip("a.mp4", {322, 182}, more);
    const Reading reading = read_all(path, options);  // Holds more frames than NVDEC has surfaces.
    EXPECT_EQ(reading.info.decoder, "h264 (NVDEC)") << reading.info.fallback_reason;
    EXPECT_EQ(reading.info.device, gpu.get());
    EXPECT_EQ(reading.info.format.layout, ChromaLayout::interleaved_420);
    EXPECT_FALSE(reading.damage.any());
    expect_as_in_software(reading, path);
  }
}

TEST_F(Nvdec, WhatItCannotDoFallsBackWithAReason) {
  for (const auto& [path, reason] :
       {std::pair(clip("a.mp4", {320, 180}, "-pix_fmt yuv444p", 5), "4:2:0"),
        std::pair(clip("b.mp4", {16, 16}, "", 5), "refused"),
        std::pair(clip("c.mp4", {4112, 64}, "", 5), "refused")}) {
    options.decoder = DecoderChoice::automatic;
    const Reading reading = read_all(path, options);
    EXPECT_EQ(reading.info.device, nullptr);
    EXPECT_THAT(reading.info.fallback_reason, HasSubstr(reason));
    EXPECT_FALSE(reading.damage.any());
    expect_as_in_software(reading, path);
    options.decoder = DecoderChoice::hardware;
    EXPECT_THAT(([&, input = path] { Reader(input, options); }), fails_with(reason));
  }
}

TEST_F(Nvdec, AChangeMidStreamDoesNotFail) {
  std::string joined;
  for (const auto& [size, more] : {std::pair(Size{320, 180}, ""),
                                   {{640, 360}, ""},
                                   {{320, 180}, "-pix_fmt yuv444p"},
                                   {{32, 18}, ""},
                                   {{320, 180}, ""}}) {
    joined += test::read_file(clip("part.ts", size, more, 20));
  }
  test::write_file(at("joined.ts"), joined);
  const Reading reading = read_all(at("joined.ts"), options);
  EXPECT_EQ(reading.info.device, gpu.get()) << reading.info.fallback_reason;
  expect_as_in_software(reading, at("joined.ts"), 1);
}

TEST_F(Nvdec, OneSessionReadsEverySegment) {
  const std::string path = clip("a.mp4", {320, 180}, "", 100);
  const SegmentPlan plan = plan_segments(path, options, {5, 10});
  Reader reader(path, options);
  Reading joined{reader.info(), {}, {}};
  for (const Segment& segment : plan.segments) {
    reader.seek(segment);
    for (const Frame& frame : read_all(reader).frames) {
      if (!frame.lead_in) joined.frames.push_back(frame);
    }
  }
  expect_as_in_software(joined, path);
}

TEST_F(Nvdec, SixtyFourReadersWorkAtOnce) {
  const std::string path = clip("a.mp4", {320, 180}, "", 20);
  options.decoder = DecoderChoice::hardware;
  std::vector<Reader> readers;
  std::vector<std::future<Reading>> readings;
  readers.reserve(64);
  readings.reserve(64);
  for (int i = 0; i < 64; ++i) readers.emplace_back(path, options);
  for (Reader& reader : readers) {
    readings.push_back(std::async(std::launch::async, [&reader] { return read_all(reader); }));
  }
  for (auto& reading : readings) expect_as_in_software(reading.get(), path);
}

TEST_F(Nvdec, TheWriterTakesItsFrames) {
  const std::string path = clip("a.mp4", {320, 180});
  EncoderOptions writing;
  writing.device = gpu.get();
  EXPECT_LT(difference_as_shown(path, transcode(path, at("out.mp4"), options, writing)), 2);
  const Writer writer(at("other.mp4"), nullptr, {{320, 180}}, writing);
  EXPECT_EQ(writer.fallback_reason(), nvenc_problem(*gpu));
  EXPECT_EQ(writer.encoder(), writer.fallback_reason().empty() ? "h264_nvenc" : "libx264");
}

}  // namespace
}  // namespace pulvinar::media
