#include <array>
#include <tuple>

#include "media_test.h"

namespace pulvinar::media {
namespace {

class RegionsOfInterest : public MediaTest,
                          public testing::WithParamInterface<std::tuple<std::string, std::string>> {
};

// The size is no multiple of either encoder's blocks.
TEST_P(RegionsOfInterest, CoarsensOnlyWhereItIsTold) {
  const Reading clip = read_all(
      ffmpeg("-f lavfi -i color=gray:s=200x136,noise=c0s=60:allf=t -frames:v 3 -pix_fmt yuv420p",
             at("in.y4m")));
  EncoderOptions options;
  std::tie(options.codec, options.preset) = GetParam();
  options.quality = 18;
  options.steered = true;
  Writer writer(at("out.mp4"), nullptr, clip.info.format, options);
  constexpr std::array<float, 4> kQuarters{0, 16, 0, 0};
  for (const Frame& frame : clip.frames) {
    writer.write(frame.buffer, frame, nullptr, {kQuarters.data(), {2, 2}, 2});
  }
  writer.commit();

  const Reading result = read_all(at("out.mp4"));
  ASSERT_EQ(result.frames.size(), 3);
  const auto error = [&](int frame, int x, int y) {
    const auto part = [&](const Reading& reading) {
      const ImageView<std::uint8_t> luma = reading.frames[frame].buffer.picture.luma;
      return bytes_of({&luma(x, y), {64, 40}, luma.stride});
    };
    return mean_difference(part(clip), part(result));
  };
  for (const int frame : {0, 2}) {
    const double usual = std::max({error(frame, 0, 0), error(frame, 0, 96), error(frame, 136, 96)});
    EXPECT_GT(error(frame, 136, 0), 2 * usual) << frame;
  }
}

INSTANTIATE_TEST_SUITE_P(Of, RegionsOfInterest,
                         testing::Combine(testing::Values("libx264", "libx265"),
                                          testing::Values("ultrafast", "superfast", "medium")));

}  // namespace
}  // namespace pulvinar::media
