#include "models/gaze/gaze_model.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "support/scratch_folder.h"
#include "support/source_tree.h"

namespace pulvinar::models {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string fixture(const std::string& version) {
  return test::read_file(test::source_path("tests/fixtures/gaze_v" + version + ".safetensors"));
}

/// `wanted` is as long as `old`, so that the header keeps its length.
void expect_refused(std::string_view old, std::string_view wanted, const std::string& cause,
                    const std::string& version = "1") {
  std::string bytes = fixture(version);
  ASSERT_NE(bytes.find(old), std::string::npos) << old;
  bytes.replace(bytes.find(old), old.size(), wanted);
  EXPECT_THAT([&] { parse_gaze_model(bytes); }, ThrowsMessage<Error>(HasSubstr(cause)));
}

TEST(GazeModelFile, VersionOneOpensWhole) {
  const GazeModel model = parse_gaze_model(fixture("1"));
  ASSERT_EQ(model.network.layers.size(), 2U);
  EXPECT_EQ(model.network.layers[0].mix[17 * 16], 1);
  const kernels::NetworkLayer& last = model.network.layers[1];
  EXPECT_EQ(std::tuple(last.input, last.stride, last.input_channels, last.channels),
            std::tuple(1, 2, 16, 16));
  EXPECT_THAT(std::span(last.bias).first(5), testing::ElementsAre(0, 0.25, 0.5, 0.75, 0));
  EXPECT_EQ(last.filter[4 * 16 + 1], 1);
  EXPECT_EQ(last.mix[16 + 3], 0.5);
  EXPECT_EQ(model.fusion.moving_knee, 0.0625);
  EXPECT_EQ(model.fusion.centre_height, -0.25);
  EXPECT_EQ(model.fusion.centre_share, 0);
  EXPECT_EQ(model.steady_frames, 5);
  EXPECT_TRUE(model.network.lags.empty());
  EXPECT_FALSE(model.network.shift_invariant);
}

TEST(GazeModelFile, VersionTwoOpensWhole) {
  const GazeModel model = parse_gaze_model(fixture("2"));
  EXPECT_THAT(model.network.lags, testing::ElementsAre(2, 10));
  EXPECT_TRUE(model.network.shift_invariant);
  ASSERT_EQ(model.network.layers.size(), 2U);
  EXPECT_EQ(model.network.layers[0].input_channels, 26);
  EXPECT_EQ(model.network.layers[0].mix[25 * 16 + 1], 1);
  EXPECT_EQ(model.network.layers[1].mix[16 + 3], 0.5);
  EXPECT_EQ(model.fusion.moving_knee, 0.0625);
  EXPECT_EQ(model.fusion.centre_height, -0.25);
  EXPECT_EQ(model.fusion.centre_share, 0.125);
  EXPECT_EQ(model.fusion.centre_sharpness, 3);
  EXPECT_EQ(model.steady_frames, 10);
}

TEST(GazeModelFile, LagsMustRiseWithinTheirLimitAndFitTheFirstLayer) {
  for (const char* lags : {"[2,33]", "[10,2]", "[0,10]", "[2,2 ]", "[2.50]"}) {
    expect_refused("[2,10]", lags, "rising numbers from 1 to 32", "2");
  }
  expect_refused("[2,10]", "[2,10 ", "list of lags is damaged", "2");
  expect_refused("[2,10]", "[2   ]", "is not 22 x 2", "2");
}

TEST(GazeModelFile, AFusionThatWouldGiveNoDensityIsRefused) {
  const auto bytes = [](float value) { return std::string(reinterpret_cast<char*>(&value), 4); };
  const std::string resting = bytes(0.125F) + bytes(3);
  expect_refused(resting, bytes(1.5F) + bytes(3), "not from 0 to 1", "2");
  expect_refused(resting, bytes(0.125F) + bytes(3e38F), "far too large", "2");
}

TEST(GazeModelFile, EveryTruncationIsRefused) {
  const std::string bytes = fixture("1");
  for (std::size_t size = 0; size < bytes.size(); size += 7) {
    EXPECT_THROW(parse_gaze_model(bytes.substr(0, size)), Error) << size;
  }
}

TEST(GazeModelFile, AForeignNewerOrInconsistentOneGetsItsCause) {
  expect_refused("pulvinar-gaze", "somebody-else", "no gaze model");
  expect_refused(R"("version":"1")", R"("version":"3")", "needs a newer Pulvinar");
  expect_refused("F32", "I32", "not float32");
  expect_refused("[18,2]", "[19,2]", "does not fit its shape");
  expect_refused("fusion", "fasion", "no tensor 'fusion'");
  expect_refused("layer2.bias", "layer9.bias", "no tensor 'layer2.bias'");
  expect_refused(R"(input\":1)", R"(input\":2)", "layer2 does not fit");
  expect_refused(R"(stride\":2)", R"(stride\":1)", "four channels at half size");
  expect_refused(R"(channels\":2)", R"(channels\":3)", "is not 18 x 3");
}

TEST(GazeModelFile, AnErrorNamesTheFile) {
  const test::ScratchFolder folder;
  test::write_file(folder / "notes.txt", "no model at all");
  EXPECT_THAT([&] { read_gaze_model(folder / "notes.txt"); },
              ThrowsMessage<Error>(AllOf(HasSubstr("notes.txt"), HasSubstr("no safetensors"))));
  EXPECT_THROW(read_gaze_model(folder / "missing"), UsageError);
  EXPECT_THROW(read_gaze_model(folder.path()), UsageError);
}

}  // namespace
}  // namespace pulvinar::models
