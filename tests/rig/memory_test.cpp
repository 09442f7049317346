#include <filesystem>
#include <optional>

#include "media/loopback_server.h"
#include "rig/rig_test.h"

namespace pulvinar::test {
namespace {

using rig::kMiB;
using testing::HasSubstr;

class RigMemory : public RigTest {
 protected:
  static constexpr std::size_t kSmallCard = 1500 * kMiB;

  RigMemory() { rig.cards[0].memory_bytes = kSmallCard; }

  /// A plain clip is quick to encode at any size.
  static void make_plain(const std::string& path, Size size, int frames) {
    std::filesystem::create_directories("in");
    ffmpeg(fmt::format("-f lavfi -i color=s={}x{}:r=10 -frames:v {} -c:v libx264 -preset ultrafast "
                       "-refs 3 -g 5",
                       size.width, size.height, frames),
           path);
  }

  static void make_copies(int count, Size size, int frames) {
    make_plain("in/0.mp4", size, frames);
    for (int each = 1; each < count; ++each) {
      std::filesystem::copy("in/0.mp4", fmt::format("in/{}.mp4", each));
    }
  }

  static void make_shapes(int count) {
    for (int each = 0; each < count; ++each) {
      make_plain(fmt::format("in/{}.mp4", each), {640, 240 + 64 * each}, 40);
    }
  }

  static void expect_records(int count, int frames) {
    for (int each = 0; each < count; ++each)
      expect_every_frame(fmt::format("{}.jsonl", each), frames);
  }

  /// How many of a run's inputs are done. The others must have been refused before their start.
  static int count_admitted(const std::string& summary, int count) {
    int admitted = 0;
    for (int each = 0; each < count; ++each) {
      const std::string input = fmt::format("/inputs/{}/", each);
      if (json_at(summary, input + "status") == "done") {
        ++admitted;
      } else {
        EXPECT_THAT(json_at(summary, input + "error"), HasSubstr("does not fit beside the other"));
        EXPECT_EQ(json_at(summary, input + "frames"), "0");
      }
    }
    return admitted;
  }
};

TEST_F(RigMemory, TwelveShapesFinishOnASmallCard) {
  make_shapes(12);
  for (const char* more : {"", "--stages 'edges ! lines ! features'"}) {
    run_ok(fmt::format("pulvinar run in --meta {{name}}.jsonl -y --decoder hardware {}", more));
    expect_records(12, 40);
    EXPECT_EQ(card(0).refused_allocations, 0) << more;
    EXPECT_GT(card(0).peak_decoders, 1) << more;
  }
}

TEST_F(RigMemory, TwelveOf4kWaitForRoomOnASmallCard) {
  make_copies(12, {3840, 2160}, 12);
  rig.cards[0].nvenc_engines = 1;
  for (const char* more : {"", "-o {name}.mp4"}) {
    run_ok(fmt::format("pulvinar run in --meta {{name}}.jsonl -y --decoder hardware {}", more));
    expect_records(12, 12);
    EXPECT_EQ(card(0).refused_allocations, 0) << more;
    EXPECT_GE(card(0).decoded_frames, 12 * 12) << "none went to software";
  }
}

TEST_F(RigMemory, SegmentsOf4kTakeOnlyTheDecodersThatFit) {
  make_plain("in/short.mp4", {3840, 2160}, 5);
  ffmpeg("-stream_loop 399 -i in/short.mp4 -c copy", "long.mp4");
  EXPECT_THAT(run_ok("pulvinar run long.mp4 --meta out.jsonl").err, HasSubstr("segments"));
  expect_every_frame("out.jsonl", 2000);
  EXPECT_EQ(card(0).refused_allocations, 0);
}

TEST_F(RigMemory, ShapesShareTheirWorkSpace) {
  rig.cards[0].memory_bytes = 80'000 * kMiB;
  make_shapes(8);
  const auto bytes_for = [&](const std::string& inputs) {
    run_ok("pulvinar run " + inputs + " --realtime --duration 1 --meta out.jsonl --overwrite");
    return card(0).peak_bytes - rig.context_bytes;
  };
  const std::size_t one = bytes_for("in/6.mp4");
  EXPECT_LT(bytes_for("in"), 3 * one);
}

TEST_F(RigMemory, AFileThatRunsOutIsTriedAgain) {
  // Alone, a file is let in whatever the estimate says, and this one cannot fit.
  rig.cards = {{.memory_bytes = rig.context_bytes + 8 * kMiB}};
  make_plain("in/0.mp4", {1280, 720}, 10);
  EXPECT_THAT(run_ok("pulvinar run in --meta 0.jsonl -o 0.mp4 --devices cuda:0,cpu").err,
              HasSubstr("trying again, after: cuda:0 is out of memory"));
  expect_records(1, 10);
}

TEST_F(RigMemory, CamerasThatDoNotFitAreRefusedAndCostNoOther) {
  make_copies(32, {1920, 1080}, 50);
  const Outcome outcome = run("pulvinar run in --realtime --meta {name}.jsonl --json");
  const int admitted = count_admitted(outcome.out, 32);
  EXPECT_GE(admitted, 10) << outcome.err;
  EXPECT_LT(admitted, 32);
  EXPECT_EQ(card(0).refused_allocations, 0);
  EXPECT_THAT(outcome.err, HasSubstr("does not fit"));
}

TEST_F(RigMemory, CamerasAreBudgetedAtTheSizeOfTheirOutputs) {
  rig.cards[0].nvenc_engines = 1;
  make_copies(8, {640, 360}, 20);
  const Outcome outcome =
      run("pulvinar run in --realtime --output-size 3840x2160 -o {name}.mp4 --json");
  EXPECT_GE(count_admitted(outcome.out, 8), 1) << outcome.err;
  EXPECT_EQ(card(0).refused_allocations, 0);
}

TEST_F(RigMemory, OneFileGoesToACardWithRoom) {
  rig.cards = {{.memory_bytes = 500 * kMiB}, {}};
  make_plain("in/0.mp4", {3840, 2160}, 10);
  run_ok("pulvinar run in/0.mp4 --meta 0.jsonl");
  EXPECT_EQ(card(0).refused_allocations, 0);
  EXPECT_EQ(card(1).decoded_frames, 10);
}

TEST_F(RigMemory, CamerasThatDoNotFitGoToACardWithRoom) {
  rig.cards.emplace_back();
  make_copies(12, {3840, 2160}, 20);
  EXPECT_EQ(count_admitted(run_ok("pulvinar run in --realtime --meta all.jsonl --json").out, 12),
            12);
  EXPECT_EQ(card(0).refused_allocations, 0);
}

class RigWithCameras : public RigMemory {
 protected:
  using Then = media::LoopbackServer::Then;

  std::string serve(Size size, Then then) {
    make_plain("in/camera.ts", size, 20);
    return "tcp://" + server_.emplace(read_file("in/camera.ts"), then).address();
  }

  /// Starts a camera, and then a file that does not fit beside it.
  std::unique_ptr<Process> start_file_beside_camera(const std::string& devices) {
    rig.cards[0].memory_bytes = 700 * kMiB;
    make_plain("in/large.mkv", {3840, 2160}, 3);
    succeed("mkfifo file.mkv");
    auto program = start(fmt::format(
        "pulvinar run {} file.mkv --meta {{stream}}.jsonl --read-timeout 600 --devices {}",
        serve({1280, 720}, Then::stays_silent), devices));
    await([] { return std::filesystem::exists("0.jsonl"); });
    succeed("cat in/large.mkv > file.mkv");
    return program;
  }

  [[nodiscard]] int connections() const { return server_->connections(); }

 private:
  std::optional<media::LoopbackServer> server_;
};

TEST_F(RigWithCameras, AFileTakesASlowDeviceRatherThanWaitForACamera) {
  rig.cards[0].speed = 100;
  const auto program = start_file_beside_camera("cuda:0,cpu");
  await([] { return std::filesystem::exists("1.jsonl"); });
  expect_every_frame("1.jsonl", 3);
}

TEST_F(RigWithCameras, AFileThatWaitsForACameraSaysSo) {
  const auto program = start_file_beside_camera("cuda:0");
  await([&] { return program->err().find("waits for a live input") != std::string::npos; });
  EXPECT_EQ(card(0).refused_allocations, 0);
}

TEST_F(RigWithCameras, ACameraThatHasLostItsCardWaitsForRoom) {
  rig.cards = cards(2, {.memory_bytes = 1000 * kMiB});
  const auto program = start(fmt::format("pulvinar run {0}?a {0}?b --meta {{stream}}.jsonl",
                                         serve({3840, 2160}, Then::hangs_up)));
  await([] { return std::filesystem::exists("0.jsonl") && std::filesystem::exists("1.jsonl"); });
  card(0).fault_time = rig::now();
  await([&] { return program->err().find("moving on") != std::string::npos; });
  const int before = connections();
  await([&] { return connections() > before + 5; });
  EXPECT_THAT(program->err(), testing::Not(HasSubstr("given up")));
}

}  // namespace
}  // namespace pulvinar::test
