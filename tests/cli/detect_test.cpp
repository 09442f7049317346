#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cli/program_test.h"
#include "support/color_networks.h"
#include "support/source_tree.h"

namespace pulvinar::test {
namespace {

using testing::HasSubstr;

class DetectCommand : public ProgramTest {
 protected:
  static constexpr Size kSize{192, 128};
  static constexpr int kFrames = 40;
  static constexpr Rect kBlue{130, 84, 36, 30};
  static Rect red_at(int frame) { return {12 + 3 * frame, 18, 36, 48}; }

  void SetUp() override {
    ProgramTest::SetUp();
    SKIP_WITHOUT_ONNXRUNTIME();
    write_color_detector("colors.onnx");
    write_color_video("in.y4m", kSize, kFrames, [](int frame) {
      return std::vector<ColorBox>{{red_at(frame)}, {kBlue, false}};
    });
  }

  static std::string records_with(const std::string& options) {
    return succeed("pulvinar run in.y4m --size 96 --meta - " + options).out;
  }

  /// The most pixels by which the red box is off, from frame `first` on. Its id must not change.
  static int worst_error(const std::string& records, int first = 0) {
    const std::vector<std::string> each = field_of_each(records, "/objects");
    EXPECT_EQ(each.size(), kFrames);
    int worst = 0;
    for (int frame = first; frame < std::ssize(each); ++frame) {
      const auto objects = nlohmann::json::parse(each[frame]);
      EXPECT_EQ(objects.size(), 2) << frame;
      EXPECT_EQ(objects.at(0)["id"], 1);
      EXPECT_EQ(objects[0]["label"], "red");
      const auto [x, y, width, height] = red_at(frame);
      for (const auto& [key, truth] :
           {std::pair("x", x), {"y", y}, {"width", width}, {"height", height}}) {
        worst = std::max(worst, std::abs(objects[0][key].get<int>() - truth));
      }
    }
    return worst;
  }

  static int inputs_with(const std::string& options) {
    const Outcome run = succeed(
        "pulvinar run in.y4m --size 96 -y --meta m.jsonl --json --detect colors.onnx " + options);
    return std::stoi(json_at(run.out, "/inputs/0/detector_inputs"));
  }
};

TEST_F(DetectCommand, TracksObjectsInEveryFrame) {
  EXPECT_EQ(inputs_with("--detect-on frame"), kFrames);
  EXPECT_LE(worst_error(read_file("m.jsonl")), 3);
  EXPECT_EQ(field_of_each(read_file("m.jsonl"), "/objects").at(0),
            json_at(read_file(source_path("tests/fixtures/meta_objects_v1.jsonl")), "/objects"));
  EXPECT_THAT(records_with(""), testing::Not(HasSubstr("objects")));
}

TEST_F(DetectCommand, KeepsToItsBudgetAndGivesTheSameOnEveryRun) {
  EXPECT_THAT(inputs_with("--detect-budget 5"), testing::AllOf(testing::Gt(1), testing::Le(8)));
  const std::string first = read_file("m.jsonl");
  EXPECT_LE(worst_error(first, 15), 6);
  EXPECT_EQ(records_with("--detect colors.onnx --detect-budget 5"), first);

  succeed(
      "cp in.y4m b.y4m; pulvinar run in.y4m b.y4m --size 96 --meta '{name}.jsonl' --detect "
      "colors.onnx --detect-budget 5 --devices cpu,cpu");
  EXPECT_EQ(field_of_each(read_file("b.jsonl"), "/objects"),
            field_of_each(records_with("--detect colors.onnx --detect-budget 5 --devices cpu"),
                          "/objects"));
}

TEST_F(DetectCommand, APacedStreamTakesItsLooksAsTheyCome) {
  const std::string records =
      records_with("--detect colors.onnx --model novelty --realtime --detect-classes blue");
  EXPECT_THAT(field_of_each(records, "/objects").back(),
              testing::AllOf(HasSubstr("blue"), testing::Not(HasSubstr("red"))));
}

TEST_F(DetectCommand, ObjectsAreDrawnAndMakeEvents) {
  succeed(
      "pulvinar run in.y4m --detect colors.onnx --detect-on frame --view boxes -o out.y4m --events "
      "e.jsonl "
      "--zones 'top=0,0 1,0 1,0.6 0,0.6' --lines 'gate=0.5,0 0.5,0.6'");
  const std::string drawn = decode_frames("out.y4m", "gray");
  const std::string plain = decode_frames("in.y4m", "gray");
  const auto at = [](int x, int y) { return y * kSize.width + x; };
  EXPECT_NE(drawn[at(12, 18)], plain[at(12, 18)]);
  EXPECT_EQ(drawn[at(30, 45)], plain[at(30, 45)]);
  const std::string events = read_file("e.jsonl");
  EXPECT_THAT(events, testing::ContainsRegex(R"("start"[^}]*"zone":"top","labels":\["red"\])"));
  EXPECT_THAT(events, testing::ContainsRegex(R"("cross"[^}]*"line":"gate")"));
}

TEST_F(DetectCommand, AClassifierNamesObjectsRegionsAndImages) {
  write_color_classifier("kinds.onnx");
  const std::string records =
      records_with("--detect colors.onnx --recognize kinds.onnx --recognize-on objects");
  EXPECT_THAT(field_of_each(records, "/objects/0/recognized/label"), testing::Each("reddish"));
  EXPECT_THAT(field_of_each(records, "/objects/1/recognized/label"), testing::Each("bluish"));
  EXPECT_THAT(records_with("--recognize kinds.onnx"), HasSubstr(R"("label":"reddish")"));

  write_file("kinds.toml",
             "model = 'kinds.onnx'\nclasses = ['b', 'g', 'r']\ninput.channels = 'bgr'\n");
  ffmpeg("-i in.y4m -vf crop=36:48:12:18 -frames:v 1", "red.png");
  EXPECT_EQ(json_at(succeed("pulvinar classify kinds.toml red.png --json").out, "/images/0/label"),
            "r");
}

TEST_F(DetectCommand, AFilterBlursObjectsAndNothingElse) {
  succeed(
      "pulvinar filter in.y4m --chain blur-objects --detect colors.onnx --detect-on frame -o "
      "out.y4m");
  const std::string blurred = decode_frames("out.y4m", "yuv444p");
  const std::string plain = decode_frames("in.y4m", "yuv444p");
  for (int frame = 0; frame < kFrames; ++frame) {
    const auto row = [&](const std::string& video, int y) {
      return video.substr(frame * 3 * kSize.area() + y * kSize.width + red_at(frame).x, 36);
    };
    const auto sharpness = [](const std::string& levels) {
      int most = 0;
      for (int x = 1; x < 36; ++x) most = std::max(most, std::abs(levels[x] - levels[x - 1]));
      return most;
    };
    ASSERT_GE(sharpness(row(plain, 40)), 12);
    ASSERT_LE(sharpness(row(blurred, 40)), 3) << frame;
    ASSERT_EQ(row(blurred, 126), row(plain, 126));
  }
  expect_error("pulvinar filter in.y4m --chain blur-objects -o other.y4m", 2, "add --detect");
}

TEST_F(DetectCommand, ReadsADescriptionOfVersion1AsPeopleSaveIt) {
  const std::string text = read_file(source_path("tests/fixtures/network_v1.toml"));
  write_file("a.toml", text);
  const std::string records = records_with("--detect a.toml --duration 0.1");
  EXPECT_THAT(field_of_each(records, "/objects/1/label"), testing::Each("sky"));
  succeed(
      R"(mkdir sub; mv colors.onnx sub; (printf '\xEF\xBB\xBF'; sed 's/$/\r/' a.toml) >sub/b.TOML)");
  EXPECT_EQ(records_with("--detect sub/b.TOML --duration 0.1"), records);
}

TEST_F(DetectCommand, RefusesMistakesBeforeItWritesAnything) {
  const std::string run = "pulvinar run in.y4m --meta m.jsonl ";
  expect_error(run + "--detect colors.onnx --detect-classes green", 2, "choose among red, blue");
  expect_error(run + "--detect colors.onnx --detect-budget 0", 2, "--detect-budget");
  OnnxGraph halving;
  const std::string images = halving.input("images", {1, 3, -1, -1});
  halving.output("out", halving.node("SpaceToDepth", {images}, {{"blocksize", 32}}),
                 {1, -1, -1, -1});
  expect_error(run + "--detect-size 1280x720 --detect " + halving.write("h.onnx"), 2,
               "such as 1280x736");
  expect_error(run + "--recognize-on objects", 2, "add --detect");
  expect_error(run + "--detect in.y4m", 1, "no ONNX file");
  expect_error("PULVINAR_ONNXRUNTIME=./none.so " + run + "--detect colors.onnx", 1,
               "scripts/fetch-onnxruntime");
  for (const auto& [text, cause] :
       {std::pair("version = 2", "upgrade"),
        {"classes = ['a']", "name the network"},
        {"model = 'colors.onnx'\n[input]\nmaen = 1",
         "a.toml:3: unknown key 'maen'; did you mean 'mean'?"},
        {"model = 'colors.onnx'\n[output]\nboxes = 'output0'", "needs 'boxes' and 'scores'"}}) {
    write_file("a.toml", text);
    expect_error(run + "--detect a.toml", 2, cause);
  }
  EXPECT_THAT(files_in(), testing::Not(testing::Contains("m.jsonl")));
}

}  // namespace
}  // namespace pulvinar::test
