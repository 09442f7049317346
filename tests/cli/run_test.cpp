#include <array>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/program_test.h"
#include "support/source_tree.h"

namespace pulvinar::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

class RunCommand : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    write_y4m("a.y4m");
  }

  /// What standard output receives.
  static std::string run(const std::string& options) {
    return succeed("pulvinar run a.y4m " + options).out;
  }
};

TEST_F(RunCommand, WritesVideoWithSoundMetadataAndMaps) {
  make_clip("in.mp4", {.sound = true});
  const Outcome outcome = succeed("pulvinar run in.mp4 -o out.mp4 --meta m.jsonl --maps m.npy");
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("10 frames"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("\r")));
  EXPECT_THAT(probe_frame_times("out.mp4"), SizeIs(10));
  EXPECT_THAT(probe_tracks("out.mp4", "a"), SizeIs(1));
  EXPECT_THAT(field_of_each(read_file("m.jsonl"), "/width"), testing::Each("64"));
  EXPECT_EQ(npy_shape("m.npy"), "(10, 48, 64)");
  EXPECT_THAT(files_in(), ElementsAre("a.y4m", "in.mp4", "m.jsonl", "m.npy", "out.mp4"));
}

TEST_F(RunCommand, WithNoOutputWritesOneAndSaysWhere) {
  EXPECT_THAT(succeed("pulvinar run a.y4m").err, HasSubstr("wrote a.saliency.mp4"));
  EXPECT_THAT(probe_frame_times("a.saliency.mp4"), SizeIs(6));
}

TEST_F(RunCommand, StartAndDurationChooseFrames) {
  const std::string records = run("--start 0:00.08 --duration 0.12 --meta -");
  EXPECT_THAT(field_of_each(records, "/time"), ElementsAre("0.08", "0.12", "0.16"));
  EXPECT_THAT(field_of_each(records, "/frame"), ElementsAre("0", "1", "2"));
}

TEST_F(RunCommand, SizeSetsTheMaps) {
  run("--size 32 --maps side.npy");
  EXPECT_EQ(npy_shape("side.npy"), "(6, 24, 32)");
  run("--size 50x30 --maps - | cat >exact.npy");
  EXPECT_EQ(npy_shape("exact.npy"), "(6, 30, 50)");
}

TEST_F(RunCommand, EachPathwayHasItsOwnMaps) {
  const std::string fused = run("--maps - --model classic");
  const std::string still = run("--maps - --pathway static");
  const std::string moving = run("--maps - --pathway dynamic");
  EXPECT_TRUE(fused != still && fused != moving && still != moving);
}

TEST_F(RunCommand, ViewAndOpacityChangeWhatIsDrawn) {
  const auto pixels = [](const std::string& options) {
    run("-yo out.y4m " + options);
    return decode_frames("out.y4m", "yuv420p");
  };
  const std::string plain = decode_frames("a.y4m", "yuv420p");
  EXPECT_TRUE(pixels("--opacity 0") == plain);
  const std::set<std::string> views{plain, pixels(""), pixels("--view map"),
                                    pixels("--view panel")};
  EXPECT_EQ(views.size(), 4U);
}

TEST_F(RunCommand, EncoderOptionsReachTheEncoder) {
  run("-o a.mkv --codec ffv1");
  EXPECT_EQ(probe_tracks("a.mkv", "v").at(0).at("codec_name"), "ffv1");
  // x264 writes its settings into the stream.
  run("-o a.mp4 --codec libx264 --quality 37 --preset slow");
  EXPECT_TRUE(read_file("a.mp4").find("crf=37.0") != std::string::npos);
  EXPECT_TRUE(read_file("a.mp4").find("subme=8") != std::string::npos);
}

TEST_F(RunCommand, VideoTrackChoosesAmongTracks) {
  write_y4m("b.y4m", 2, {32, 32});
  ffmpeg("-i a.y4m -i b.y4m -map 0 -map 1 -c:v ffv1", "two.mkv");
  const std::string run = "pulvinar run two.mkv --meta - --decoder software --video-track ";
  EXPECT_THAT(field_of_each(succeed(run + "1").out, "/width"), ElementsAre("32", "32"));
  expect_error(run + "2", 1, "track");
}

TEST_F(RunCommand, PlacementsGiveTheRecordsOfOneDevice) {
  const std::string single = run("--meta - --devices cpu");
  for (const std::string placement : {"pathways", "streams", "segments"}) {
    EXPECT_EQ(run("--meta - --devices cpu,cpu,cpu --placement " + placement), single);
  }
  EXPECT_EQ(run("--meta - --devices cpu,cpu --static-device cpu --dynamic-device cpu "
                "--fusion-device cpu --trace t.json"),
            single);
  EXPECT_THAT(json_at(read_file("t.json"), ""), HasSubstr("appearance"));
}

// Without a picture to write, only the rows of chroma that the model samples are upsampled.
TEST_F(RunCommand, APhotographsMapIsTheSameWhetherOrNotItIsDrawn) {
  for (const std::string shape : {"-pix_fmt yuvj420p", "-pix_fmt yuvj422p -aspect 2.5"}) {
    succeed("ffmpeg -v error -y -f lavfi -i testsrc2=s=1000x750 -frames:v 1 " + shape + " a.jpg");
    succeed("pulvinar run a.jpg --devices cpu --maps alone.npy -y");
    succeed("pulvinar run a.jpg --devices cpu --maps drawn.npy -o drawn.png -y");
    EXPECT_TRUE(read_file("alone.npy") == read_file("drawn.npy")) << shape;
  }
}

TEST_F(RunCommand, ReadsAndWritesPipes) {
  succeed("cat a.y4m | pulvinar run - -o - | cat >piped");
  EXPECT_THAT(probe_frame_times("piped"), SizeIs(6));
  expect_error("pulvinar run - -yo a.y4m <a.y4m", 2, "is the input");
}

TEST_F(RunCommand, QuietSaysNothingAndJsonSumsUp) {
  const Outcome outcome = succeed("pulvinar run a.y4m --meta m.jsonl --devices cpu -q --json");
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(json_at(outcome.out, "/schema"), "1");
  auto inputs =
      nlohmann::json::parse(read_file(source_path("tests/fixtures/summary_v1.json")))["inputs"];
  for (const char* added : {"events", "output_error", "path", "input_bytes", "output_bytes"})
    inputs[0][added] = nullptr;
  inputs[0]["detector_inputs"] = 0;
  EXPECT_EQ(json_at(outcome.out, "/inputs"), inputs.dump());
}

TEST_F(RunCommand, TheModelIsGazeUnlessAnotherIsNamed) {
  const auto from_file = [](const char* name) {
    return run(fmt::format("--maps - --model '{}'", source_path(name).string()));
  };
  const std::string usual = run("--maps -");
  EXPECT_TRUE(usual == run("--maps - --model gaze"));
  EXPECT_TRUE(usual == from_file("weights/gaze.safetensors"));
  EXPECT_FALSE(usual == from_file("tests/fixtures/gaze_v1.safetensors"));
  EXPECT_FALSE(usual == run("--maps - --model classic"));
  EXPECT_FALSE(usual == run("--maps - --no-centre-prior"));
  expect_error("pulvinar run a.y4m --meta - --model a.y4m", 1, "no safetensors file");
}

TEST_F(RunCommand, CompressedNoiseOnABareWallHasNoRegions) {
  ffmpeg("-f lavfi -i color=gray:s=320x180,noise=alls=12:allf=t -frames:v 20 -c:v libx264",
         "wall.mp4");
  for (const char* model : {"gaze", "classic"}) {
    const Outcome outcome =
        succeed(fmt::format("pulvinar run wall.mp4 --meta - --model {}", model));
    EXPECT_THAT(field_of_each(outcome.out, "/regions"), testing::Each("[]")) << model;
  }
}

TEST_F(RunCommand, TheExampleConfigsRun) {
  const auto config = [](const std::string& name) {
    return fmt::format("--config '{}' ", source_path("configs/" + name).string());
  };
  run(config("batch.toml"));
  EXPECT_THAT(files_in("saliency"), ElementsAre("a.jsonl", "a.mp4"));
  run(config("research.toml"));
  EXPECT_EQ(npy_shape("a.npy"), "(6, 48, 64)");
  EXPECT_THAT(field_of_each(run(config("cameras.toml")), "/frame"), SizeIs(6));
  run(config("two-gpus.toml") +
      "--devices cpu,cpu --static-device auto --dynamic-device auto --appearance-device auto "
      "--fusion-device auto");
  EXPECT_THAT(files_in(), testing::IsSupersetOf({"a.panel.mp4", "timeline.json"}));

  std::string machine = read_file(source_path("configs/a-task-a-card.toml"));
  for (auto at = machine.find("cuda:"); at != std::string::npos; at = machine.find("cuda:")) {
    machine.replace(at, 6, "cpu");
  }
  write_file("machine.toml", machine);
  EXPECT_THAT(field_of_each(run("--config machine.toml --meta -"), "/stages/faint-lines"),
              SizeIs(6));
}

TEST_F(RunCommand, FlowFindsAShiftAndPaintsIt) {
  ffmpeg("-f lavfi -i color=gray:s=32x24,noise=c0s=100,scale=128:96 -frames:v 1", "wide.png");
  ffmpeg("-i wide.png -vf crop=96:80:9:8", "first.png");
  ffmpeg("-i wide.png -vf crop=96:80:8:8", "second.png");
  const std::string flo = succeed("pulvinar flow first.png second.png -o -").out;
  ASSERT_EQ(flo.size(), 12 + 96 * 80 * 8);
  std::array<float, 2> middle{};
  flo.copy(reinterpret_cast<char*>(middle.data()), 8, 12 + (40 * 96 + 48) * 8);
  EXPECT_NEAR(middle[0], 1, 0.2);
  EXPECT_NEAR(middle[1], 0, 0.2);

  succeed("pulvinar flow first.png second.png -o flow.png --devices cpu");
  const std::string colour = decode_frames("flow.png", "rgb24").substr((40 * 96 + 48) * 3, 3);
  EXPECT_GT(static_cast<unsigned char>(colour[0]), 240);
  EXPECT_LT(static_cast<unsigned char>(colour[1]), 128);

  expect_error("pulvinar flow first.png second.png -o flow.png", 1, "already exists");
  expect_error("pulvinar flow first.png wide.png -o a.flo", 1, "96x80");
  expect_error("pulvinar flow first.png second.png -yo first.png", 2, "is the input");
  expect_error("pulvinar flow first.png second.png -o a.txt", 2, ".flo or .png");
  expect_error("pulvinar flow first.png -o a.flo", 2, "two images");
}

}  // namespace
}  // namespace pulvinar::test
