#include <gmock/gmock.h>

#include "api/footage.h"
#include "devices/discovery.h"
#include "devices/plane_batch.h"

namespace pulvinar::test {
namespace {

constexpr Size kOddSize{67, 45};

std::vector<PixelFormat> every_format() {
  using enum PixelFormat;
  return {i420, nv12, i444, gray8, rgb, bgr, rgba, bgra, argb, abgr, planar_rgb, yuy2, p010};
}

/// That of the second SceneFrame, whose square has moved.
Result second_result(Processor& processor, PixelFormat format) {
  processor.process(SceneFrame(0, format, kOddSize).frame());
  return processor.process(SceneFrame(1, format, kOddSize).frame());
}

TEST(Drawing, IsTheSameInPlaceAndApartAndNothingAtNoOpacity) {
  Processor processor(on_cpu().set("view", "panel"));
  for (const PixelFormat format : every_format()) {
    const Result result = second_result(processor, format);
    const SceneFrame source(1, format, kOddSize, 3);
    const auto drawn = [&](const char* view, const char* opacity) {
      processor.set("view", view);
      processor.set("opacity", opacity);
      SceneFrame apart(9, format, kOddSize, 3);
      processor.draw(result, source.frame(), apart.canvas());
      SceneFrame in_place = source;
      processor.draw(result, in_place.frame(), in_place.canvas());
      EXPECT_TRUE(apart.bytes() == in_place.bytes()) << view << static_cast<int>(format);
      return apart.bytes();
    };
    EXPECT_TRUE(drawn("overlay", "0") == source.bytes()) << static_cast<int>(format);
    for (const char* view : {"overlay", "map", "panel"})
      EXPECT_FALSE(drawn(view, "1") == source.bytes());
  }
}

TEST(Drawing, PackedAndDeepFramesAreAnalysedAsThePlainOnesAre) {
  const auto transcript = [](PixelFormat format) {
    return transcript_of(Processor(on_cpu()), 3, format, 3);
  };
  EXPECT_EQ(transcript(PixelFormat::yuy2), transcript(PixelFormat::i444));
  EXPECT_EQ(transcript(PixelFormat::p010), transcript(PixelFormat::nv12));
}

TEST(Drawing, LeavesAlphaAndColdRgbPixelsAsTheyWere) {
  Processor processor(on_cpu().set("model", "classic"));
  const Result result = second_result(processor, PixelFormat::bgra);
  const SceneFrame before(1, PixelFormat::bgra, kOddSize);
  SceneFrame after = before;
  processor.draw(result, before.frame(), after.canvas());
  const auto pixel = [](const SceneFrame& scene, int x, int y) {
    return scene.bytes().substr(4 * (y * kOddSize.width + x), 4);
  };
  for (int y = 0; y < kOddSize.height; ++y) {
    for (int x = 0; x < kOddSize.width; ++x) {
      ASSERT_EQ(pixel(after, x, y)[3], pixel(before, x, y)[3]);
      if (x > 55) {
        ASSERT_EQ(pixel(after, x, y), pixel(before, x, y));
      }
    }
  }
  const std::string hottest = pixel(after, result.peak().x, result.peak().y);
  EXPECT_GT(static_cast<std::uint8_t>(hottest[2]), static_cast<std::uint8_t>(hottest[0]) + 30)
      << "it is yellow";
}

TEST(Drawing, ThePanelCanBeChosenWhileResultsArePending) {
  Processor processor(on_cpu());
  Processor from_the_start(on_cpu().set("view", "panel"));
  processor.push(SceneFrame(0).frame());
  processor.set("view", "panel");
  const auto drawn = [](Processor& by, const Result& result) {
    SceneFrame scene(0);
    by.draw(result, scene.frame(), scene.canvas());
    return scene.bytes();
  };
  const std::string whole = drawn(from_the_start, from_the_start.process(SceneFrame(0).frame()));
  EXPECT_FALSE(drawn(processor, *processor.pop()) == whole);
  EXPECT_TRUE(drawn(processor, processor.process(SceneFrame(0).frame())) == whole);
}

TEST(Drawing, RefusesWhatDoesNotFit) {
  Processor processor(on_cpu());
  SceneFrame scene(0);
  const Result result = processor.process(scene.frame());
  SceneFrame other(0, PixelFormat::i420, kOddSize);
  EXPECT_THROW(processor.draw(result, other.frame(), other.canvas()), UsageError);
  EXPECT_THROW(processor.draw(result, scene.frame(), {}), UsageError);
  EXPECT_THROW(processor.set("size", "64"), UsageError);
  EXPECT_THROW(processor.set("opacity", "2"), UsageError);
  EXPECT_THROW(processor.set("colour", "red"), UsageError);
}

TEST(CudaFrames, AreAnalysedAndDrawnWhereTheyAre) {
  if (usable_devices().front() != "cuda:0") GTEST_SKIP() << "there is no GPU";
  const auto gpu = devices::open_device({devices::DeviceKind::cuda, 0});
  const auto queue = gpu->make_queue();
  for (const PixelFormat format : every_format()) {
    Processor on_gpu(Options().set("devices", "cuda:0"));
    Processor on_host(Options().set("devices", "cuda:0"));
    for (int index = 0; index < 3; ++index) {
      SceneFrame scene(index, format, kOddSize, 3);
      std::string bytes = scene.bytes();
      const devices::Buffer pixels = gpu->memory().acquire(bytes.size());
      queue->copy(pixels.get(), bytes.data(), bytes.size());
      Frame frame = scene.frame();
      frame.planes[0] = pixels.get();
      frame.cuda_device = 0;
      frame.cuda_stream = queue->native_handle();

      const Result result = on_gpu.process(frame);
      const Result expected = on_host.process(scene.frame());
      EXPECT_NEAR(result.peak().x, expected.peak().x, 1);
      EXPECT_NEAR(result.peak().y, expected.peak().y, 1);
      std::string map(map_bytes(result).size(), 0);
      queue->copy(map.data(), result.cuda_map().values.get(), map.size());
      on_gpu.draw(result, frame, {{pixels.get()}, frame.strides});
      queue->copy(bytes.data(), pixels.get(), bytes.size());
      queue->finish();
      EXPECT_TRUE(map == map_bytes(result));

      on_host.draw(result, scene.frame(), scene.canvas());
      for (std::size_t at = 0; format == PixelFormat::p010 && at < bytes.size(); ++at) {
        if (bytes[at] + scene.bytes()[at] == 64)
          bytes[at] = scene.bytes()[at];  // Low bits that only one kept.
      }
      EXPECT_TRUE(std::ranges::equal(bytes, scene.bytes(), [](std::uint8_t a, std::uint8_t b) {
        return std::abs(a - b) <= 6;
      }));
    }
  }
}

}  // namespace
}  // namespace pulvinar::test
