#include <filesystem>

#include "rig/rig_test.h"

namespace pulvinar::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Long enough that a loaded machine is not taken for a hang.
const std::string kWithTimeout = "env PULVINAR_GPU_TIMEOUT=3 pulvinar ";

struct RigFault : RigTest, testing::WithParamInterface<const char*> {
  /// `count` files, of which each will write NAME.jsonl.
  static void make_folder(int count, int frames) {
    std::filesystem::create_directory("in");
    make_h264("in/0.mp4", frames);
    for (int each = 1; each < count; ++each) {
      std::filesystem::copy("in/0.mp4", fmt::format("in/{}.mp4", each));
    }
  }

  static void expect_only_retired(const std::string& log, int ordinal) {
    for (int each = 0; each < rig::kMostCards; ++each) {
      const std::string words = fmt::format("cuda:{} has failed, and is no longer used", each);
      EXPECT_EQ(log.find(words) != std::string::npos, each == ordinal) << log;
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Under, RigFault, testing::Values("streams", "segments", "pathways"),
                         [](const auto& each) { return each.param; });

TEST_P(RigFault, ADeadCardFailsNoOther) {
  make_folder(4, 420);
  for (const long launch : {1, 50, 200}) {
    rig.cards = cards(3, {.peer_access = launch != 50});
    rig.cards[1].fault.launch = launch;
    const Outcome outcome = run_ok(fmt::format(
        "pulvinar run in --meta {{name}}.jsonl --overwrite --placement {}", GetParam()));
    expect_only_retired(outcome.err, 1);
    for (int each = 0; each < 4; ++each) expect_every_frame(fmt::format("{}.jsonl", each), 420);
  }
}

TEST_P(RigFault, ACardThatHangsIsRetiredAndNoOtherWithIt) {
  make_folder(2, 420);
  rig.cards = cards(2, {.peer_access = false});
  rig.cards[0].hang.launch = 500;
  const Outcome outcome = run_ok(
      fmt::format("{} run in --meta {{name}}.jsonl --placement {}", kWithTimeout, GetParam()));
  EXPECT_THAT(outcome.err, HasSubstr("cuda:0 has not answered for 3 s"));
  expect_only_retired(outcome.err, 0);
  for (const char* name : {"0.jsonl", "1.jsonl"}) expect_every_frame(name, 420);
}

TEST_F(RigFault, AHangInsideTheDecoderIsSurvived) {
  make_h264("in.mp4", 60);
  rig.cards = cards(2);
  rig.cards[0].hang.decoded_frame = 25;
  expect_only_retired(run_ok(kWithTimeout + "run in.mp4 --meta out.jsonl -o out.mp4").err, 0);
  expect_every_frame("out.jsonl", 60);
  EXPECT_EQ(probe_frame_times("out.mp4").size(), 60U);
}

// Trying a link, and frames that software has decoded, upload from pageable memory.
TEST_F(RigFault, AHangDuringAnUploadIsSurvived) {
  make_h264("in.mp4", 60, {640, 360});
  for (const long launch : {1, 20, 100}) {
    rig.cards = cards(2);
    rig.cards[0].hang.launch = launch;
    const std::string options = "--decoder software --placement pathways --stages edges -y";
    expect_only_retired(run_ok(kWithTimeout + "run in.mp4 --meta out.jsonl " + options).err, 0);
    expect_every_frame("out.jsonl", 60);
  }
}

// So that a supervisor can start it again.
TEST_F(RigFault, WhenTheOnlyCardHangsTheProgramEndsAndLeavesNothing) {
  make_h264("in.mp4", 60);
  rig.cards[0].hang.decoded_frame = 25;
  const Outcome outcome = run(kWithTimeout + "run in.mp4 --meta out.jsonl -o out.mp4");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cuda:0 has not answered"));
  EXPECT_THAT(files_in(), testing::ElementsAre("in.mp4"));
}

TEST_F(RigFault, ACardThatIsNotNamedGetsNoContext) {
  make_h264("in.mp4");
  rig.cards = cards(3, {.nvenc_engines = 1});
  run_ok("pulvinar run in.mp4 -o out.mp4 --trace t.json --stages edges --devices cuda:1");
  EXPECT_EQ(card(0).contexts + card(2).contexts, 0);
  EXPECT_EQ(card(1).decoded_frames, 30);
}

TEST_F(RigFault, NorDoesItForNvencOfAnInputOnTheCpu) {
  make_h264("in.mp4");
  rig.cards = cards(2, {.nvenc_engines = 1});
  run_ok("pulvinar run in.mp4 -o out.mp4 --codec h264_nvenc --devices cpu,cuda:1");
  EXPECT_EQ(card(0).contexts, 0);
  EXPECT_EQ(card(1).encoded_frames, 30);
}

TEST_F(RigFault, EachCardIsJudgedAndNamedByItself) {
  make_folder(4, 30);
  rig.cards = {{.describable = false},
               {.compute_major = 8, .compute_minor = 7, .has_kernel_image = false},
               {},
               {.compute_major = 12, .compute_minor = 0, .has_kernel_image = false}};
  const std::string log =
      run_ok("pulvinar run in --meta {name}.jsonl --placement streams --decoder hardware").err;
  EXPECT_THAT(log, HasSubstr("leaving cuda:0 out: the driver cannot describe it"));
  EXPECT_THAT(log, HasSubstr("leaving cuda:1 out: this build has no code for compute 8.7"));
  EXPECT_THAT(log, HasSubstr("cuda:3 has failed, and is no longer used: this build has no code "
                             "for compute 12.0; add 120 to CMAKE_CUDA_ARCHITECTURES"));
  EXPECT_GE(card(2).decoded_frames, 4 * 30);

  const std::string page = run_ok("pulvinar devices --json").out;
  EXPECT_THAT(json_at(page, "/devices/1/problem"), HasSubstr("cannot describe"));
  EXPECT_THAT(json_at(page, "/devices/2/problem"), HasSubstr("compute 8.7"));
  EXPECT_EQ(json_at(page, "/devices/3/problem"), "null");
}

TEST_F(RigFault, WithNoCodeForAnyCardTheCpuIsUsed) {
  make_h264("in.mp4");
  rig.cards[0].has_kernel_image = false;
  const std::string log = run_ok("pulvinar run in.mp4 --meta out.jsonl").err;
  EXPECT_THAT(log, HasSubstr("device: cpu"));
  EXPECT_THAT(log, Not(HasSubstr("moving on")));
  expect_every_frame("out.jsonl", 30);
}

}  // namespace
}  // namespace pulvinar::test
