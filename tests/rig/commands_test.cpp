// Kernels compute nothing here, so these check where the work goes, and not what it finds.

#include "rig/rig_test.h"
#include "support/color_networks.h"

namespace pulvinar::test {
namespace {

using testing::HasSubstr;

class RigCommand : public RigTest {
 protected:
  RigCommand() { rig.cards = {{}, {}, {.peer_access = false}}; }

  /// On two cards, neither of which is the first.
  void expect_output(const std::string& command, const std::string& output) {
    SCOPED_TRACE(command);
    run_ok(fmt::format("pulvinar {} -y -o {} --devices cuda:1,cuda:2", command, output));
    EXPECT_GT(std::filesystem::file_size(output), 0);
    EXPECT_GT(card(1).launches + card(2).launches, 0);
  }
};

TEST_F(RigCommand, EveryProductOfAVideo) {
  make_h264("in.mp4", 10);
  for (const char* command :
       {"run in.mp4 --model classic --view map", "reframe in.mp4 --aspect 1:1", "encode in.mp4",
        "filter in.mp4 --chain simplify", "edges in.mp4", "lines in.mp4 --method radon",
        "features in.mp4", "stereo in.mp4 in.mp4"}) {
    expect_output(command, "out.mp4");
    EXPECT_EQ(probe_frame_times("out.mp4").size(), 10) << command;
  }
}

TEST_F(RigCommand, ADetectorStaysWithEachCardsPictures) {
  SKIP_WITHOUT_ONNXRUNTIME();
  make_h264("in.mp4", 10);
  const std::string detect = " in.mp4 --detect " + write_color_detector("colors.onnx");
  for (const char* placement : {"pathways", "segments --detect-on frame", "streams --realtime"}) {
    expect_output(fmt::format("run {} --placement {}", detect, placement), "out.mp4");
  }
  expect_output("filter --chain blur-objects" + detect, "out.mp4");
}

TEST_F(RigCommand, OperatorsOfPicturesAndSignals) {
  ffmpeg("-f lavfi -i testsrc2=s=160x96 -frames 1", "a.png");
  ffmpeg("-f lavfi -i sine=d=0.1", "a.wav");
  for (const char* command : {"flow a.png a.png", "stereo a.png a.png", "lines a.png",
                              "features a.png --match a.png", "chirplet a.wav --method wigner"}) {
    expect_output(command, "out.png");
  }
}

TEST_F(RigCommand, OperatorsThatFindNoCornersSaySo) {
  ffmpeg("-f lavfi -i testsrc2=s=160x96 -frames 1", "a.png");
  for (const char* command : {"register", "stitch"}) {
    const Outcome outcome =
        run(fmt::format("pulvinar {} a.png a.png -y -o out.png --devices cuda:1,cuda:2", command));
    EXPECT_LE(outcome.status, 1) << outcome.err;
    EXPECT_THAT(outcome.err, testing::Not(HasSubstr("cuda:0")));
    EXPECT_GT(card(1).launches + card(2).launches, 0);
  }
}

TEST_F(RigCommand, DevicesListsTheLinksAndTheEncoders) {
  rig.cards[1].nvenc_engines = 1;
  const std::string machine = run_ok("pulvinar devices --json").out;
  EXPECT_THAT(json_at(machine, "/devices/1/nvenc_problem"), HasSubstr("has no NVENC"));
  EXPECT_EQ(json_at(machine, "/devices/2/nvenc_problem"), "null");
  EXPECT_GT(card(1).bytes_from_peers, 0);
  EXPECT_EQ(card(2).bytes_from_peers, 0);
}

/// Their checks of the data hold here, since small copies and NCCL's sums are real.
TEST_F(RigCommand, TheTestsOfTransfersAndNcclBetweenTwoGpusPass) {
  for (const bool has_peers : {true, false}) {
    rig.cards = cards(2, {.peer_access = has_peers});
    rig.largest_real_copy = 64 * rig::kMiB;
    const Outcome outcome = run_ok("devices_tests --gtest_filter='*Link*cuda*1*:*Nccl*'");
    EXPECT_THAT(outcome.out, testing::Not(HasSubstr("SKIPPED")));
    EXPECT_GT(card(1).collectives, 0);
    EXPECT_EQ(card(1).bytes_from_peers > 0, has_peers);
  }
}

}  // namespace
}  // namespace pulvinar::test
