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
    const Shot source(1, format, {67, 45}, 3);
    const Result result = processor.process(source.frame());
    Shot staged = source;
    processor.draw(result, source.frame(), staged.canvas());
    Shot in_place = source;
    vision.filter(in_place.frame(), in_place.canvas(), "sharpen | dim", &result);
    EXPECT_TRUE(in_place.bytes() == staged.bytes()) << static_cast<int>(format);
    EXPECT_FALSE(in_place.bytes() == source.bytes());

    Shot other(1, i444, {67, 45});
    if (format == i420) {
      EXPECT_THROW(processor.draw(result, other.frame(), other.canvas()), UsageError);
    }
  }
}

TEST(Vision, FindsTheEdgesThatAProcessorCounts) {
  const Shot shot(0);
  const Image edges = Vision(on_cpu()).edges(shot.frame(), {{"low", "10"}, {"high", "30"}});
  const auto count = std::ranges::count(pixels_of(edges), '\xFF');
  EXPECT_GT(count, 0);
  EXPECT_THAT(
      Processor(on_cpu().set("stages", "edges low=10 high=30")).process(shot.frame()).json(),
      testing::EndsWith(R"("stages":{"edges":{"pixels":)" + std::to_string(count) + "}}}"));
}

TEST(Vision, RefusesBadCalls) {
  Vision vision(on_cpu());
  Shot shot(0);
  EXPECT_THROW(vision.filter(shot.frame(), shot.canvas(), "dim"), UsageError);
  EXPECT_THROW(vision.edges(shot.frame(), {{"count", "1"}}), UsageError);
  EXPECT_THROW(vision.lines(Frame{}), UsageError);
  EXPECT_THROW(vision.stitch({}), UsageError);
  EXPECT_THROW(vision.stereo(shot.frame(), Shot(0, PixelFormat::i420, {32, 32}).frame()),
               UsageError);
  EXPECT_THROW(vision.chirplet(nullptr, 100, 1), UsageError);
}

TEST(CudaFrames, GoThroughTheOperatorsWhereTheyAre) {
  if (usable_devices().front() != "cuda:0") GTEST_SKIP() << "there is no GPU";
  const auto gpu = devices::open_device({devices::DeviceKind::cuda, 0});
  const auto queue = gpu->make_queue();
  Vision on_host(on_cpu());
  Vision on_gpu(Options().set("devices", "cuda:0"));
  for (const PixelFormat format : {PixelFormat::nv12, PixelFormat::gray8, PixelFormat::rgb}) {
    Shot shot(0, format, {67, 45}, 3);
    std::string bytes = shot.bytes();
    const devices::Buffer pixels = gpu->memory().acquire(bytes.size());
    queue->copy(pixels.get(), bytes.data(), bytes.size());
    Frame frame = shot.frame();
    frame.planes[0] = pixels.get();
    frame.cuda_device = 0;
    frame.cuda_stream = queue->native_handle();

    const std::string expected = pixels_of(on_host.edges(shot.frame()));
    EXPECT_TRUE(pixels_of(on_host.edges(frame)) == expected);
    EXPECT_TRUE(pixels_of(on_gpu.edges(shot.frame())) == expected);
    on_gpu.filter(frame, {{pixels.get()}, frame.strides}, "blur");
    queue->copy(bytes.data(), pixels.get(), bytes.size());
    queue->finish();
    on_gpu.filter(shot.frame(), shot.canvas(), "blur");
    EXPECT_TRUE(bytes == shot.bytes());
  }
}

}  // namespace
}  // namespace pulvinar::test
