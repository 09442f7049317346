#include "program_test.h"

namespace pulvinar::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kTrain = "pulvinar train hmax data --patches 12 --side 64 --devices cpu";

class Recognition : public ProgramTest {
 protected:
  /// Stripes of several widths, in pictures of several sizes, that run across (`dx`, `dy`).
  static void write_stripes(const std::string& folder, int dx, int dy, int count) {
    std::filesystem::create_directories(folder);
    for (int i = 0; i < count; ++i) {
      const int width = 64 + 8 * (i % 3);
      std::string image = fmt::format("P5 {} 64 255\n", width);
      for (int at = 0; at < width * 64; ++at) {
        image += (at % width * dx + at / width * dy + i) / (4 + i % 2) % 2 == 0 ? '\x20' : '\xe0';
      }
      write_file(fmt::format("{}/{}.pgm", folder, i), image);
    }
  }

  void SetUp() override {
    ProgramTest::SetUp();
    write_stripes("data/upright", 1, 0, 5);
    write_stripes("data/flat \"ü\"", 0, 1, 5);
  }
};

TEST_F(Recognition, LearningTwiceAtOnceLosesNoClass) {
  succeed(fmt::format("{} -o model", kTrain));
  write_stripes("slanted", 1, 1, 3);
  succeed("for n in a b c d; do pulvinar learn model $n slanted -o model -y & done; wait");
  EXPECT_THAT(succeed("pulvinar learn model e slanted -o model -y").err,
              HasSubstr("has 7 classes"));
}

TEST_F(Recognition, AModelWithOneWrongBitIsRefused) {
  succeed(fmt::format("{} -o model", kTrain));
  std::string bytes = read_file("model");
  bytes[bytes.size() - 4] ^= 1;
  write_file("model", bytes);
  expect_error("pulvinar classify model data", 1, "checksum");
  expect_error("pulvinar train avc data -o other --size 2048", 2, "1024");
  expect_error("pulvinar train avc data -o other.onnx", 2, "cannot write a .onnx file");
}

TEST_F(Recognition, TrainsClassifiesAndLearns) {
  const std::string trained = succeed(fmt::format("{} -o model --json", kTrain)).out;
  EXPECT_EQ(json_at(trained, "/classes/0"), "flat \"ü\"");
  EXPECT_EQ(json_at(trained, "/training_images"), "8");
  for (const char* key : {"/accuracy", "/mean_class_accuracy", "/auc"}) {
    EXPECT_EQ(json_at(trained, key), "1.0");
  }

  write_stripes("data/slanted", 1, 1, 3);
  succeed("pulvinar learn model slanted data/slanted/{0,1}.pgm -o model -y --devices cpu");
  write_file("data/upright/torn.png", "");
  const Outcome scored = succeed("pulvinar classify model data --devices cpu,cpu");
  EXPECT_THAT(scored.out, testing::ContainsRegex("data/slanted/2.pgm\tslanted\t0\\.[0-9]+\t"));
  EXPECT_THAT(scored.out, HasSubstr("accuracy             1.0000  (13 of 13 images)"));
  EXPECT_THAT(scored.err, HasSubstr("torn.png"));

  const Outcome named = shell("pulvinar classify model data/upright/{0.pgm,torn.png} --json");
  EXPECT_EQ(named.status, 1);
  EXPECT_EQ(json_at(named.out, "/images/0/label"), "upright");
  EXPECT_THAT(json_at(named.out, "/images/1/error"), HasSubstr("torn.png"));
  EXPECT_EQ(json_at(named.out, "/accuracy"), "null");
  EXPECT_THAT(files_in(), ElementsAre("data", "model"));
}

TEST_F(Recognition, SaysWhatIsWrongWithACommand) {
  expect_error("pulvinar train data -o model", 2, "train needs a kind of recogniser");
  expect_error("pulvinar train cnn data -o model", 2, "'cnn' is no kind of recogniser");
  expect_error("pulvinar train hmax data -o model -q --patches many", 2, "--patches");
  expect_error("pulvinar train hmax data -o model --holdout 20", 2, "--holdout");
  expect_error("pulvinar train hmax data -o nowhere/model -q", 1, "create its folder");
  expect_error("pulvinar classify data/upright/0.pgm data", 1, "no safetensors file");
  EXPECT_THAT(files_in(), ElementsAre("data"));
}

}  // namespace
}  // namespace pulvinar::test
