#include <csignal>
#include <filesystem>

#include "rig/rig_test.h"

namespace pulvinar::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class RigBalancing : public RigTest {
 protected:
  /// Ten frames a second, which even a loaded machine keeps up with.
  static void make_camera(const std::string& path, int seconds) {
    make_clip(path, {.size = {160, 96},
                     .frames = 10 * seconds,
                     .rate = 10,
                     .options = "-c:v libx264 -preset ultrafast -g 5 -pix_fmt yuv420p"});
  }
};

TEST_F(RigBalancing, OneInputStartsNoCardThatItCannotGainFrom) {
  make_h264("in.mp4", 450);
  rig.cards = cards(4, {.nvenc_engines = 1});
  for (const char* work : {"in.mp4 -o out.mp4", "in.mp4 --meta out.jsonl",
                           "in.mp4 --realtime --duration 1 --meta out.jsonl"}) {
    run_ok(fmt::format("pulvinar run {} --overwrite", work));
    EXPECT_EQ(card(1).contexts + card(2).contexts + card(3).contexts, 0) << work;
  }
}

TEST_F(RigBalancing, AFewShortFilesStartNoSecondCard) {
  for (const char* name : {"a.mp4", "b.mp4", "c.mp4"}) make_h264(name);
  rig.cards = cards(2);
  run_ok("pulvinar run a.mp4 b.mp4 c.mp4 --meta out.jsonl");
  EXPECT_EQ(card(1).contexts, 0);
}

TEST_F(RigBalancing, OneInputGoesToTheCardThatProvesFaster) {
  make_h264("in.mp4", 1500);
  rig.cards = {{.speed = 0.001}, {}};
  for (const char* output : {"-o out.y4m", "--meta out.jsonl"}) {
    run_ok(fmt::format("pulvinar run in.mp4 {}", output));
    EXPECT_EQ(card(0).decoded_frames, 0) << output;
  }
}

TEST_F(RigBalancing, ASlowCardGetsNoFileThatWouldFinishLate) {
  for (const char* name : {"a.mp4", "b.mp4", "c.mp4"}) make_h264(name);
  rig.cards = {{.speed = 0.001}, {}};
  run_ok("pulvinar run a.mp4 b.mp4 c.mp4 --meta out.jsonl --placement streams --decoder hardware");
  EXPECT_EQ(card(0).decoded_frames, 0);
  EXPECT_GE(card(1).decoded_frames, 90);
}

TEST_F(RigBalancing, ACameraLeavesACardThatCannotKeepUp) {
  make_camera("in.mp4", 120);
  rig.cards = cards(2);
  const auto program = start("pulvinar run in.mp4 --realtime --meta out.jsonl -o out.mkv --json");
  await([&] { return card(0).decoded_frames > 5; });
  card(0).slowdown = 1500;
  await([&] { return card(1).decoded_frames > 20; });
  program->signal(SIGINT);
  const Outcome outcome = program->wait();
  EXPECT_THAT(outcome.err, HasSubstr("moved from cuda:0 to cuda:1"));
  EXPECT_EQ(json_at(outcome.out, "/inputs/0/reconnects"), "0");
  EXPECT_EQ(json_at(outcome.out, "/inputs/0/frames"),
            std::to_string(probe_frame_times("out.mkv").size()));
  EXPECT_THAT(outcome.err, Not(HasSubstr("moved from cuda:1")));
}

TEST_F(RigBalancing, ACameraWithOpenGopsMovesTooAndSaysIfItLosesNvdec) {
  make_clip("in.mp4", {.size = {160, 96},
                       .frames = 1200,
                       .rate = 10,
                       .options = "-x264-params open-gop=1:keyint=10:scenecut=0:b-adapt=0"});
  rig.cards = {{}, {.nvdec_engines = 0}};
  const auto program = start("pulvinar run in.mp4 --realtime --meta out.jsonl");
  await([&] { return card(0).decoded_frames > 5; });
  card(0).slowdown = 1500;
  await([&] { return program->err().find("decoder: h264 (software)") != std::string::npos; });
  program->signal(SIGINT);
  const std::string log = program->wait().err;
  EXPECT_THAT(log, HasSubstr("moved from cuda:0 to cuda:1"));
  EXPECT_THAT(log, Not(HasSubstr("damaged")));
}

// In whichever order they open, both small ones are soon beside each other, until the large ends.
TEST_F(RigBalancing, ACameraMovesToACardThatHasComeFree) {
  make_clip("large.mp4",
            {.size = {1920, 1080}, .frames = 12, .rate = 2, .options = "-preset ultrafast"});
  make_clip("a.mp4", {.size = {64, 48}, .frames = 1200, .rate = 10, .options = "-g 5"});
  rig.cards = cards(2);
  std::filesystem::copy("a.mp4", "b.mp4");
  const auto program = start("pulvinar run large.mp4 a.mp4 b.mp4 --realtime --meta {name}.jsonl");
  await([&] { return program->err().find("moved from") != std::string::npos; });
  const long first = card(0).decoded_frames + 20;
  const long second = card(1).decoded_frames + 20;
  await([&] { return card(0).decoded_frames > first && card(1).decoded_frames > second; });
  program->signal(SIGINT);
  EXPECT_THAT(program->wait().err, Not(HasSubstr("warning")));
}

}  // namespace
}  // namespace pulvinar::test
