#include "cli/program_test.h"

namespace pulvinar::test {
namespace {

using std::filesystem::file_size;

using EncodeCommand = ProgramTest;

TEST_F(EncodeCommand, GreaterStrengthMakesASmallerFileOfTheSameFrames) {
  // With grain, the background has bits to save.
  make_clip("in.mp4", {.size{256, 144}, .sound = true, .options = "-vf noise=c0s=20:c0f=t"});
  succeed("pulvinar encode in.mp4 --strength 0 -o plain.mp4");
  succeed("pulvinar encode in.mp4");
  succeed("pulvinar encode in.mp4 --strength 1 -o strong.mp4");
  EXPECT_LT(file_size("in.encoded.mp4"), file_size("plain.mp4"));
  EXPECT_LT(file_size("strong.mp4"), file_size("in.encoded.mp4"));
  EXPECT_EQ(probe_frame_times("in.encoded.mp4"), probe_frame_times("in.mp4"));
  EXPECT_THAT(probe_tracks("in.encoded.mp4", "a"), testing::SizeIs(1));
}

TEST_F(EncodeCommand, WithNoStrengthIsAPlainEncode) {
  write_y4m("a.y4m");
  succeed("pulvinar encode a.y4m --strength 0 --devices cpu -o encoded.mp4");
  succeed("pulvinar run a.y4m --opacity 0 --devices cpu -o plain.mp4");
  EXPECT_TRUE(decode_frames("encoded.mp4", "yuv420p") == decode_frames("plain.mp4", "yuv420p"));
}

TEST_F(EncodeCommand, AnImageAmongVideosFailsAlone) {
  make_clip("a.png", {.frames = 1});
  write_y4m("b.y4m");
  const Outcome outcome = shell("pulvinar encode a.png b.y4m --json");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(json_at(outcome.out, "/inputs/0/status"), "failed");
  EXPECT_EQ(json_at(outcome.out, "/inputs/1/status"), "done");
}

TEST_F(EncodeCommand, RefusesAnEncoderThatWouldIgnoreAttention) {
  write_y4m("a.y4m");
  expect_error("pulvinar encode a.y4m -o a.webm", 2, "libvpx-vp9 cannot be told where people look");
  expect_error("pulvinar encode a.y4m -o a.mkv --codec ffv1", 2, "--codec libx264 or libx265");
  expect_error("pulvinar encode a.y4m -o a.png", 2, "cannot be told");
  expect_error("pulvinar encode a.y4m --quality 0", 2, "lossless");
  expect_error("pulvinar encode a.y4m --meta a.jsonl", 2, "add -o FILE");
  EXPECT_THAT(files_in(), testing::ElementsAre("a.y4m"));
}

}  // namespace
}  // namespace pulvinar::test
