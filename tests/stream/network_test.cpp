#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "stream/harness.h"
#include "support/clips.h"
#include "support/process.h"

namespace pulvinar::stream {
namespace {

/// "127.0.0.1:PORT", with a port that is free for sockets of this type.
std::string free_address(int type) {
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t length = sizeof address;
  const int probe = socket(AF_INET, type | SOCK_CLOEXEC, 0);
  EXPECT_EQ(bind(probe, generic, length), 0);
  EXPECT_EQ(getsockname(probe, generic, &length), 0);
  close(probe);
  return "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
}

bool ffmpeg_speaks(const std::string& protocol) {
  const std::string list = test::run_program({"ffmpeg", "-hide_banner", "-protocols"}).out;
  return list.find(' ' + protocol + '\n') != std::string::npos;
}

class NetworkTest : public RunTest {
 protected:
  /// Has FFmpeg send a clip without end.
  void send(const std::vector<std::string>& target) {
    std::vector<std::string> command = test::words("ffmpeg -re -stream_loop -1 -i");
    command.insert(command.end(), {clip("in.mp4", 20), "-c", "copy", "-f", "mpegts"});
    command.insert(command.end(), target.begin(), target.end());
    sender.emplace(command);
  }

  /// Starts a run, again and again while the sender is not up, and waits for some frames.
  [[nodiscard]] bool receive(const Job& camera, const Devices& devices) {
    return eventually([&] {
      const bool too_early = running && running->monitor().progress().jobs_ended > 0;
      if (!running || too_early) running.emplace(std::vector{camera}, settings, devices);
      return running->status(0).frames_out >= 10;
    });
  }

  void expect_live(const std::string& protocol, const std::vector<std::string>& target,
                   const std::string& source) {
    if (!ffmpeg_speaks(protocol)) GTEST_SKIP() << "this FFmpeg has no " << protocol;
    send(target);
    const Job camera = job(source, "out");
    ASSERT_TRUE(receive(camera, open("cpu"))) << sender->err();
    EXPECT_TRUE(running->status(0).live);
    const StreamResult result = running->stop().jobs.at(0);

    EXPECT_EQ(result.outcome, Outcome::interrupted);
    const std::vector<double> times = column(camera.meta_output, "time");
    EXPECT_EQ(times.size(), result.frames);
    EXPECT_EQ(std::ranges::adjacent_find(times, std::greater_equal{}), times.end());
  }

  std::optional<test::Process> sender;
  std::optional<Running> running;
};

TEST_F(NetworkTest, UdpIsLive) {
  const std::string url = "udp://" + free_address(SOCK_DGRAM);
  expect_live("udp", {url + "?pkt_size=1316"}, url + "?localaddr=127.0.0.1");
}

TEST_F(NetworkTest, SrtIsLive) {
  const std::string url = "srt://" + free_address(SOCK_DGRAM);
  expect_live("srt", {url + "?mode=listener"}, url);
}

TEST_F(NetworkTest, HttpWithNoEndIsLive) {
  const std::string url = "http://" + free_address(SOCK_STREAM) + "/camera.ts";
  expect_live("http", {"-listen", "1", url}, url);
}

// The server ends with its only connection, so the stream cannot be opened on the other device.
TEST_F(NetworkTest, AStopWhileMovingToAnotherDeviceIsNoFailure) {
  if (!ffmpeg_speaks("http")) GTEST_SKIP() << "this FFmpeg has no http";
  const std::string url = "http://" + free_address(SOCK_STREAM) + "/camera.ts";
  send({"-listen", "1", url});
  settings.placement = options::Placement::streams;
  const auto doomed = faulty();
  const Job camera = job(url, "out");
  ASSERT_TRUE(receive(camera, {doomed, faulty()})) << sender->err();
  doomed->break_down();
  ASSERT_TRUE(eventually([&] { return running->status(0).state == StreamState::reconnecting; }));

  const StreamResult result = running->stop().jobs.at(0);
  EXPECT_EQ(result.outcome, Outcome::interrupted) << result.error;
  EXPECT_EQ(column(camera.meta_output, "time").size(), result.frames);
}

TEST_F(NetworkTest, APlayerCanReadWhatIsSentToAnAddress) {
  if (!ffmpeg_speaks("udp")) GTEST_SKIP() << "this FFmpeg has no udp";
  const std::string url = "udp://" + free_address(SOCK_DGRAM);
  Job paced = job(test::make_clip(folder / "in.mp4", {.frames = 1500}), "out");
  paced.video_output = url;
  settings.realtime = true;
  test::Process player({"ffmpeg", "-analyzeduration", "200k", "-i", url + "?localaddr=127.0.0.1",
                        "-frames:v", "5", "-pix_fmt", "gray", "-f", "rawvideo", "-"});
  running.emplace(std::vector{paced}, settings, open("cpu"));

  const test::Outcome played = player.wait();
  EXPECT_EQ(played.out.size(), 5 * 64 * 48) << played.err;
  EXPECT_EQ(running->stop().jobs.at(0).outcome, Outcome::interrupted);
}

}  // namespace
}  // namespace pulvinar::stream
