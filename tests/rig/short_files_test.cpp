#include <filesystem>

#include "rig/rig_test.h"

namespace pulvinar::test {
namespace {

using testing::HasSubstr;

constexpr int kFiles = 60;

struct Kind {
  const char* name;
  const char* file;
  const char* options;
};

class RigShortFiles : public RigTest {
 protected:
  static void link_files(const std::vector<std::string>& clips) {
    std::filesystem::create_directory("in");
    for (int file = 0; file < kFiles; ++file) {
      const std::filesystem::path clip = clips[file % clips.size()];
      std::filesystem::copy(clip, fmt::format("in/{}{}", file, clip.extension().string()));
    }
  }

  /// Each file must get the frames and times that it gets by itself, in software.
  void expect_as_alone(const std::vector<std::string>& clips, const std::string& options = "") {
    std::vector<std::vector<std::string>> times;
    for (const std::string& clip : clips) {
      run_ok(fmt::format("pulvinar run {} --devices cpu --size 64 --meta alone.jsonl -y {}", clip,
                         options));
      times.push_back(field_of_each(read_file("alone.jsonl"), "/time"));
      ASSERT_FALSE(times.back().empty());
    }
    link_files(clips);
    const Outcome outcome = run_ok("pulvinar run in --size 64 --meta '{name}.jsonl' " + options);
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("warning")));
    for (int file = 0; file < kFiles; ++file) {
      EXPECT_EQ(field_of_each(read_file(fmt::format("{}.jsonl", file)), "/time"),
                times[file % times.size()])
          << file;
    }
  }
};

class RigSessionReuse : public RigShortFiles, public testing::WithParamInterface<Kind> {
 protected:
  static std::vector<std::string> two_lengths() {
    std::vector<std::string> clips;
    for (const int frames : {23, 2}) {
      clips.push_back(
          make_clip(fmt::format("{}{}", frames, GetParam().file),
                    {.size = {160, 96}, .frames = frames, .options = GetParam().options}));
    }
    return clips;
  }
};

INSTANTIATE_TEST_SUITE_P(
    Of, RigSessionReuse,
    testing::Values(Kind{"H264", ".mp4", "-c:v libx264 -g 10 -bf 0 -pix_fmt yuv420p"},
                    Kind{"BFrames", ".mkv", "-c:v libx264 -g 10 -bf 3 -pix_fmt yuv420p"},
                    Kind{"OpenGop", ".ts",
                         "-c:v libx264 -x264-params open-gop=1:keyint=10 -pix_fmt yuv420p"},
                    Kind{"Hevc", ".mp4", "-c:v libx265 -x265-params log-level=0 -pix_fmt yuv420p"},
                    Kind{"Vp9", ".webm", "-c:v libvpx-vp9 -pix_fmt yuv420p"}),
    [](const auto& each) { return each.param.name; });

TEST_P(RigSessionReuse, FilesShareSessionsAndKeepTheirFrames) {
  expect_as_alone(two_lengths());
  EXPECT_GT(card(0).decoded_frames, 0);
  EXPECT_LT(card(0).started_decoders, kFiles / 2);
}

TEST_P(RigSessionReuse, FilesThatAreCutShortDoToo) {
  expect_as_alone({two_lengths()[0]}, "--start 0.5 --duration 0.2");
  EXPECT_GT(card(0).decoded_frames, 0);
}

TEST_F(RigShortFiles, AFileThatStartsWithoutAnIdrGetsNoFrameOfAnother) {
  make_clip("whole.mkv", {.size = {160, 96},
                          .frames = 30,
                          .options = "-c:v libx264 -x264-params open-gop=1:keyint=10:b-adapt=0 "
                                     "-pix_fmt yuv420p"});
  ffmpeg("-ss 0.5 -i whole.mkv -c copy", "part.mkv");
  expect_as_alone({"whole.mkv", "part.mkv"});
}

TEST_F(RigShortFiles, ShapesThatDoNotRecurAreDecodedInSoftware) {
  std::filesystem::create_directory("in");
  for (int file = 0; file < 5; ++file) {
    make_h264(fmt::format("in/{}.mp4", file), 10, {160 + 16 * file, 96});
  }
  run_ok("pulvinar run in --size 64 --meta '{name}.jsonl'");
  expect_every_frame("4.jsonl", 10);
  EXPECT_EQ(card(0).started_decoders, 0);

  run_ok("pulvinar run in --size 64 --meta '{name}.jsonl' -y --decoder hardware");
  EXPECT_EQ(card(0).started_decoders, 5);
}

TEST_F(RigShortFiles, ASmallRunNeverStartsCuda) {
  make_h264("in.mp4");
  const std::string command = "env -u PULVINAR_GPU_START pulvinar run in.mp4 --meta out.jsonl -y ";
  EXPECT_THAT(run_ok(command).err, HasSubstr("since it is done before a GPU"));
  EXPECT_EQ(card(0).contexts, 0);
  for (const char* options :
       {"--devices cuda:0", "--decoder hardware", "--size 3840x2160", "--stages edges"}) {
    run_ok(command + options);
    EXPECT_EQ(card(0).decoded_frames, 30) << options;
  }
}

}  // namespace
}  // namespace pulvinar::test
