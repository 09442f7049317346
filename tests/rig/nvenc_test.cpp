#include <csignal>

#include "rig/rig_test.h"

namespace pulvinar::test {
namespace {

using testing::DoubleNear;
using testing::HasSubstr;
using testing::Not;
using testing::Pointwise;

constexpr rig::CardSpec kWithNvenc{.nvenc_engines = 1};
constexpr Size kSize{640, 360};
constexpr std::size_t kPictureBytes = kSize.area() * 3 / 2;

class RigNvenc : public RigTest {
 protected:
  RigNvenc() { rig.cards = cards(2, kWithNvenc); }
};

/// The stand-in's encoder keeps this part of each picture exactly.
std::string corners(const std::string& path) {
  return decode_frames(path, "yuv420p", "crop=16:16:0:0");
}

int count_of(std::string_view text, std::string_view part) {
  int count = 0;
  for (std::size_t at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::vector<double> from_zero(std::vector<double> times) {
  const double first = times.at(0);
  for (double& time : times) time -= first;
  return times;
}

TEST_F(RigNvenc, FramesKeepTheirTimesAtAConstantRate) {
  const std::vector<double> times = probe_frame_times(make_h264("in.mp4", 27));
  for (const std::string output : {"out.mp4", "out.mkv", "out.ts", "out.flv"}) {
    run_ok("pulvinar run in.mp4 -o " + output);
    EXPECT_THAT(from_zero(probe_frame_times(output)), Pointwise(DoubleNear(1e-6), times)) << output;
  }
  EXPECT_EQ(card(0).encoded_frames, 27);
  EXPECT_EQ(probe_frame_times("out.mp4"), times);
  EXPECT_THAT(succeed("ffprobe -v error -show_entries frame=pict_type -of csv=p=0 out.mp4").out,
              testing::StartsWith("I\nB\nB\nB\nP\n"));
  EXPECT_EQ(probe_tracks("out.mp4").at(0).at("profile"), "High");
}

TEST_F(RigNvenc, FramesKeepTheirTimesAtAVariableRate) {
  // Runs of frames 2 ms apart, between pauses of up to half a second. There are two key frames.
  const std::vector<double> times = probe_frame_times(
      ffmpeg("-f lavfi -i color=s=160x96,settb=1/1000,setpts=2*N+floor(N/3)*floor(N/3)*3 -frames "
             "260 -fps_mode passthrough -enc_time_base 1/1000 -preset ultrafast",
             "in.mkv"));
  ASSERT_NEAR(times[1], 0.002, 1e-6);
  for (const std::string output : {"out.mp4", "out.mkv"}) {
    run_ok("pulvinar run in.mkv --size 64 -o " + output);
    EXPECT_EQ(card(0).encoded_frames + card(1).encoded_frames, 260);
    EXPECT_THAT(probe_frame_times(output), Pointwise(DoubleNear(1e-6), times)) << output;
  }
}

TEST_F(RigNvenc, NoPictureGoesThroughTheHost) {
  make_h264("in.mp4", 40, kSize);
  run_ok("pulvinar run in.mp4 --size 64 -o out.mp4 --devices cuda:1");
  EXPECT_EQ(card(1).encoded_frames, 40);
  EXPECT_LT(card(1).bytes_to_host, kPictureBytes * 3);  // Maps of the analysis size.
  const std::size_t uploaded = card(1).bytes_from_host;
  const long waits = card(1).stream_waits;

  // Plans and weights are the same with no video.
  run_ok("pulvinar run in.mp4 --size 64 --maps out.npy --devices cuda:1");
  EXPECT_LT(uploaded, card(1).bytes_from_host + kPictureBytes * 2);
  EXPECT_LT(waits, card(1).stream_waits + 40 + 20) << "one more a frame, to keep its picture";
}

TEST_F(RigNvenc, NoPictureOfAReframedFileGoesThroughTheHost) {
  make_h264("in.mp4", 40, kSize);
  const std::string command = "pulvinar reframe in.mp4 --size 64 --aspect 16:9 --devices cuda:1 ";
  run_ok(command + "--meta out.jsonl");
  const std::size_t copied = card(1).bytes_from_host + card(1).bytes_to_host;
  run_ok(command + "--layout fit -o out.mp4");
  EXPECT_EQ(card(1).encoded_frames, 40);
  EXPECT_LT(card(1).bytes_from_host + card(1).bytes_to_host, copied + kPictureBytes);
}

TEST_F(RigNvenc, ACardWithoutItUsesAnothers) {
  rig.cards = {{}, {}, kWithNvenc};
  make_h264("in.mp4", 10);
  for (const char* codec : {"h264", "h264_nvenc"}) {
    run_ok(fmt::format("pulvinar run in.mp4 -y -o out.mp4 --codec {}", codec));
    EXPECT_EQ(card(2).encoded_frames, 10) << codec;
    EXPECT_EQ(card(1).peak_bytes, 0) << "a second card of the same model is not started";
  }
}

TEST_F(RigNvenc, TakesPicturesFromTheHostInEitherLayout) {
  const std::string pattern =
      "-f lavfi -i testsrc2=s=160x96,scroll=h=0.07 -frames 40 -c:v rawvideo";
  for (const std::string layout : {"yuv420p", "nv12"}) {
    ffmpeg(pattern + " -pix_fmt " + layout, "in.nut");
    run_ok("pulvinar run in.nut --view picture -y -o out.mp4 --devices cuda:1");
    EXPECT_EQ(card(1).encoded_frames, 40);
    EXPECT_TRUE(corners("out.mp4") == corners("in.nut")) << layout;
  }
}

TEST_F(RigNvenc, ConvertsWhatItCannotTakeAsItIs) {
  make_clip("in.mkv", {.size = {161, 97}, .options = "-c:v ffv1 -pix_fmt yuv444p"});
  run_ok("pulvinar run in.mkv -o out.mp4 --devices cuda:1");
  EXPECT_EQ(card(1).encoded_frames, 10);
  EXPECT_EQ(probe_tracks("out.mp4").at(0).at("width"), "162");
}

TEST_F(RigNvenc, TakesPicturesFromAnotherCard) {
  make_h264("in.mp4", 40, kSize);
  for (const bool has_peers : {true, false}) {
    rig.cards[1].peer_access = has_peers;
    run_ok(
        "pulvinar run in.mp4 --size 64 --stages 'filter chain=dim device=cuda:1' --view picture -y "
        "-o out.mp4 --placement streams --devices cuda:0,cuda:1");
    EXPECT_EQ(card(0).encoded_frames, 40);
    EXPECT_EQ(probe_frame_times("out.mp4").size(), 40);
    EXPECT_EQ(card(0).bytes_from_peers >= 40 * kPictureBytes, has_peers);
    EXPECT_EQ(card(1).bytes_to_host >= 40 * kPictureBytes, !has_peers);
  }
}

TEST_F(RigNvenc, EachRefusedSessionIsReported) {
  rig.cards = {{.nvenc_engines = 1, .nvenc_sessions = 1}};
  make_h264("a.mp4", 25);
  for (const char* name : {"b.mp4", "c.mp4"}) std::filesystem::copy("a.mp4", name);
  const Outcome outcome = run_ok("pulvinar run ?.mp4 --realtime -o '{name}.mkv'");
  EXPECT_EQ(card(0).refused_encoders, 2);
  EXPECT_EQ(count_of(outcome.err, "encoding in software with libx264"), 2) << outcome.err;
  EXPECT_GT(card(0).encoded_frames, 0);
}

TEST_F(RigNvenc, IsTriedAgainAfterARefusal) {
  rig.cards = {{.nvdec_engines = 1, .nvenc_engines = 1, .nvenc_sessions = 1}};
  rig.costs.nvdec_per_pixel = 5e-7;  // So that the first files are open at once.
  make_h264("0.mp4", 5);
  for (int file = 1; file < 20; ++file) std::filesystem::copy("0.mp4", fmt::format("{}.mp4", file));
  const Outcome outcome = run_ok("pulvinar run *.mp4 --size 64 -o '{name}.mkv'");
  const long refused = card(0).refused_encoders;
  EXPECT_GT(refused, 0);
  EXPECT_EQ(count_of(outcome.err, "encoding in software"), refused);
  EXPECT_EQ(card(0).encoded_frames, 5 * (20 - refused));
}

TEST_F(RigNvenc, ACardWithoutItIsReportedOnce) {
  rig.cards = cards(1);
  std::filesystem::copy(make_h264("a.mp4", 5), "b.mp4");
  const Outcome outcome = run_ok("pulvinar run a.mp4 b.mp4 -o '{name}.mkv'");
  EXPECT_EQ(count_of(outcome.err, "has no NVENC"), 1) << outcome.err;
  EXPECT_EQ(probe_frame_times("b.mkv").size(), 5);
}

TEST_F(RigNvenc, ACodecThatItLacksDoesNotCountAgainstIt) {
  make_h264("in.mp4", 5);
  const Outcome outcome = run_ok("pulvinar run in.mp4 --codec hevc -o out.mkv");
  EXPECT_THAT(outcome.err, HasSubstr("software with libx265: hevc_nvenc cannot encode"));
}

/// Whether the card hangs, or else has a fault.
class RigNvencLoss : public RigNvenc, public testing::WithParamInterface<bool> {
 protected:
  static constexpr const char* kRun =
      "env PULVINAR_GPU_TIMEOUT=1 pulvinar run --size 64 --decoder software ";

  rig::Trigger& failure() { return GetParam() ? rig.cards[0].hang : rig.cards[0].fault; }
};

INSTANTIATE_TEST_SUITE_P(After, RigNvencLoss, testing::Bool(),
                         [](const auto& each) { return each.param ? "AHang" : "AFault"; });

TEST_P(RigNvencLoss, AFileLosesAndRepeatsNoFrame) {
  ffmpeg("-f lavfi -i testsrc2=s=160x96:d=2.4,scroll=h=0.07 -f lavfi -i sine=d=2.4 -c:v ffv1",
         "in.mkv");
  const std::vector<double> times = probe_frame_times("in.mkv");
  const std::string pictures = corners("in.mkv");
  for (const int frame : {30, 60}) {  // The last is encoded only as the video is finished.
    failure().encoded_frame = frame;
    const Outcome outcome = run_ok(
        fmt::format("{} in.mkv --view picture -y -o out.mkv --meta - --placement streams", kRun));
    SCOPED_TRACE(outcome.err);
    EXPECT_THAT(outcome.err, HasSubstr("NVENC on cuda:0 has stopped"));
    EXPECT_EQ(card(1).encoded_frames, 60);
    EXPECT_EQ(probe_frame_times("out.mkv"), times);
    EXPECT_TRUE(corners("out.mkv") == pictures);
    EXPECT_EQ(probe_tracks("out.mkv", "a").size(), 1);
    write_file("out.jsonl", outcome.out);
    expect_every_frame("out.jsonl", 60);
  }
  EXPECT_THAT(files_in(), testing::ElementsAre("in.mkv", "out.jsonl", "out.mkv"));
}

TEST_P(RigNvencLoss, AFileEndsInSoftwareIfNoOtherCardHasIt) {
  rig.cards[1].nvenc_engines = 0;
  failure().encoded_frame = 20;
  make_h264("in.mp4", 60);
  run_ok(fmt::format("{} in.mp4 -o out.mp4 --meta out.jsonl --placement streams", kRun));
  EXPECT_EQ(probe_frame_times("out.mp4"), probe_frame_times("in.mp4"));
  expect_every_frame("out.jsonl", 60);
}

TEST_P(RigNvencLoss, AReframedFileOutlivesItsSecondDecoder) {
  failure().decoded_frame = 90;
  make_h264("in.mp4", 60);
  const Outcome outcome = run_ok(
      "env PULVINAR_GPU_TIMEOUT=1 pulvinar reframe in.mp4 --size 64 -o out.mp4 --meta out.jsonl "
      "--preset ultrafast");
  EXPECT_THAT(outcome.err, HasSubstr("starting its video again"));
  EXPECT_EQ(probe_frame_times("out.mp4"), probe_frame_times("in.mp4"));
  expect_every_frame("out.jsonl", 60);
}

TEST_P(RigNvencLoss, ALiveInputGoesOnInANewFile) {
  failure().encoded_frame = 5;
  make_h264("in.mp4", 1500);
  write_file("out.2.mp4", "somebody's");
  const auto program = start(
      fmt::format("{} in.mp4 --realtime -y -o out.mp4 --meta out.jsonl --placement streams", kRun));
  await([&] { return card(1).encoded_frames >= 5; });
  program->signal(SIGINT);
  const Outcome outcome = program->wait();
  EXPECT_THAT(outcome.err, HasSubstr("out.mp4 goes on in out.3.mp4"));
  EXPECT_THAT(outcome.err, Not(HasSubstr("error")));
  EXPECT_EQ(read_file("out.2.mp4"), "somebody's");
  EXPECT_EQ(probe_frame_times("out.mp4").size(), 4);
  const std::size_t later = probe_frame_times("out.3.mp4").size();
  EXPECT_EQ(later, card(1).encoded_frames);
  EXPECT_EQ(field_of_each(read_file("out.jsonl"), "/frame").size(), 4 + later);
}

TEST_P(RigNvencLoss, APipeCannotStartAgain) {
  failure().encoded_frame = 20;
  make_h264("in.mp4", 60);
  const Outcome outcome = run(fmt::format("{} in.mp4 -o - --placement streams", kRun));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("error: .*NVENC on cuda:0 has stopped"));
}

}  // namespace
}  // namespace pulvinar::test
