#include "kernels/crop/input_writer.h"

#include <gmock/gmock.h>

#include "core/half.h"
#include "kernels/kernel_table.h"
#include "reference/crop.h"
#include "support/backend_test.h"
#include "support/test_picture.h"

namespace pulvinar::kernels {
namespace {

class InputWriterTest : public test::BackendTest {
 protected:
  static constexpr Size kInput{13, 9};

  template <class T>
  void expect_twin(const InputFormat& format) {
    const test::TestPicture picture(queue(), {{67, 41}, ChromaLayout::interleaved_420},
                                    test::noise_pattern(1), {3, 5});
    std::vector<InputWindow> windows;
    for (int i = 0; i < 19; ++i) {  // More than one launch takes.
      windows.push_back({picture.on_device(), {i, 2 * i, 48 - 2 * i, 3}, {i % 3, i % 2, 11, 8}});
    }
    const devices::PlaneBatch<T> tensor(device().memory(), kInput, 3 * 19);
    kernels_for(device()).make_input_writer(queue())->run(
        windows, format, reinterpret_cast<std::byte*>(tensor.data()));
    const std::vector<T> values = download(tensor);
    for (int image = 0; image < 19; ++image) {
      const Rect target = windows[image].target;
      const std::vector<double> rgb =
          reference::crop_window(picture.on_host(), windows[image].window, {11, 8}, 3);
      for (int at = 0; at < 3 * kInput.area(); ++at) {
        const int channel = format.channels_last ? at % 3 : at / kInput.area();
        const int pixel = format.channels_last ? at / 3 : at % kInput.area();
        const int x = pixel % kInput.width - target.x;
        const int y = pixel / kInput.width - target.y;
        const bool inside = x >= 0 && x < 11 && y >= 0 && y < 8;
        const double level = inside
                                 ? rgb[((format.is_bgr ? 2 - channel : channel) * 8 + y) * 11 + x]
                                 : format.padding;
        const auto value = static_cast<float>(values[image * 3 * kInput.area() + at]);
        ASSERT_NEAR(value * format.deviation[channel] + format.mean[channel], level, 0.65)
            << image << " " << at;
      }
    }
  }
};
ON_EVERY_BACKEND(InputWriterTest);

TEST_P(InputWriterTest, MatchesItsTwinInEveryFormat) {
  using Element = InputFormat::Element;
  expect_twin<float>(
      {.size = kInput, .is_bgr = true, .mean = {1, 20, 99}, .deviation = {58, 2, 1}});
  expect_twin<Half>({.size = kInput, .element = Element::float16, .deviation = {255, 255, 255}});
  expect_twin<std::uint8_t>(
      {.size = kInput, .element = Element::uint8, .channels_last = true, .padding = 7});
}

TEST_P(InputWriterTest, NormalisesCrops) {
  const auto crops = upload<std::uint8_t>({10, 20, 30, 40, 50, 60, 1, 2, 3, 4, 5, 6}, {2, 1});
  const auto tensor = poisoned({2, 1}, 6);
  const InputFormat format{.size = {2, 1},
                           .channels_last = true,
                           .is_bgr = true,
                           .mean = {0, 0, 1},
                           .deviation = {2, 1, 1}};
  kernels_for(device()).make_input_writer(queue())->normalise(
      crops.view(), format, reinterpret_cast<std::byte*>(tensor.data()));
  EXPECT_THAT(download(tensor), testing::ElementsAre(25, 30, 9, 30, 40, 19, 2.5, 3, 0, 3, 4, 1));
}

}  // namespace
}  // namespace pulvinar::kernels
