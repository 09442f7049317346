#include <gmock/gmock.h>

#include "api/footage.h"
#include "devices/discovery.h"

namespace pulvinar::test {
namespace {

std::string pixels_of(const Image& image) {
  return {image.pixels.get(), image.pixels.get() + image.size.area()};
}

TEST(Vision, FiltersAsAProcessorsStageDoesInEveryFormat) {
  Vision vision(on_cpu());
  Processor processor(
      on_cpu().set("stages", "filter chain='sharpen | dim'").set("view", "picture"));
  using enum PixelFormat;
  for (const PixelFormat format : {i420, nv12, gray8, bgra, planar_rgb}) {
    const SceneFrame source(1, format, {67, 45}, 3);
    const Result result = processor.process(source.frame());
    SceneFrame staged = source;
    processor.draw(result, source.frame(), staged.canvas());
    SceneFrame in_place = source;
    vision.filter(in_place.frame(), in_place.canvas(), "sharpen | dim", &result);
    EXPECT_TRUE(in_place.bytes() == staged.bytes()) << static_cast<int>(format);
    EXPECT_FALSE(in_place.bytes() == source.bytes());

    SceneFrame other(1, i444, {67, 45});
    if (format == i420) {
      EXPECT_THROW(processor.draw(result, other.frame(), other.canvas()), UsageError);
    }
  }
}

TEST(Vision, FindsTheEdgesThatAProcessorCounts) {
  const SceneFrame scene(0);
  const Image edges = Vision(on_cpu()).edges(scene.frame(), {{"low", "10"}, {"high", "30"}});
  const auto count = std::ranges::count(pixels_of(edges), '\xFF');
  EXPECT_GT(count, 0);
  EXPECT_THAT(
      Processor(on_cpu().set("stages", "edges low=10 high=30")).process(scene.frame()).json(),
      testing::EndsWith(R"("stages":{"edges":{"pixels":)" + std::to_string(count) + "}}}"));
}

TEST(Vision, RefusesBadCallsAndGoesOn) {
  Vision vision(on_cpu());
  SceneFrame scene(0);
  EXPECT_THROW(vision.filter(scene.frame(), scene.canvas(), "dim"), UsageError);
  EXPECT_THROW(vision.filter(scene.frame(), scene.canvas(), "blur | blur-objects"), UsageError);
  EXPECT_THROW(vision.edges(scene.frame(), {{"count", "1"}}), UsageError);
  EXPECT_THROW(vision.lines(Frame{}), UsageError);
  EXPECT_THROW(vision.stitch({}), UsageError);
  EXPECT_THROW(vision.stereo(scene.frame(), SceneFrame(0, PixelFormat::i420, {32, 32}).frame()),
               UsageError);
  EXPECT_THROW(vision.chirplet(nullptr, 100, 1), UsageError);
  EXPECT_EQ(pixels_of(vision.edges(scene.frame())),
            pixels_of(Vision(on_cpu()).edges(scene.frame())));
}

TEST(CudaFrames, GoThroughTheOperatorsWhereTheyAre) {
  if (usable_devices().front() != "cuda:0") GTEST_SKIP() << "there is no GPU";
  const auto gpu = devices::open_device({devices::DeviceKind::cuda, 0});
  const auto queue = gpu->make_queue();
  Vision on_host(on_cpu());
  Vision on_gpu(Options().set("devices", "cuda:0"));
  for (const PixelFormat format : {PixelFormat::nv12, PixelFormat::gray8, PixelFormat::rgb}) {
    SceneFrame scene(0, format, {67, 45}, 3);
    std::string bytes = scene.bytes();
    const devices::Buffer pixels = gpu->memory().acquire(bytes.size());
    queue->copy(pixels.get(), bytes.data(), bytes.size());
    Frame frame = scene.frame();
    frame.planes[0] = pixels.get();
    frame.cuda_device = 0;
    frame.cuda_stream = queue->native_handle();

    const std::string expected = pixels_of(on_host.edges(scene.frame()));
    EXPECT_TRUE(pixels_of(on_host.edges(frame)) == expected);
    EXPECT_TRUE(pixels_of(on_gpu.edges(scene.frame())) == expected);
    on_gpu.filter(frame, {{pixels.get()}, frame.strides}, "blur");
    queue->copy(bytes.data(), pixels.get(), bytes.size());
    queue->finish();
    on_gpu.filter(scene.frame(), scene.canvas(), "blur");
    EXPECT_TRUE(bytes == scene.bytes());
  }
}

}  // namespace
}  // namespace pulvinar::test
