#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <malloc.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <optional>
#include <thread>

#include "stream/harness.h"
#include "support/clips.h"
#include "support/process.h"
#include "support/source_tree.h"

namespace pulvinar::stream {
namespace {

using testing::HasSubstr;

std::string camera_at(int port) {
  return "rtsp://127.0.0.1:" + std::to_string(port) + "/camera";
}

/// A port on loopback that refuses connections, or accepts them and never says a word.
class DeadCamera {
 public:
  explicit DeadCamera(bool accepts) {
    auto* generic = reinterpret_cast<sockaddr*>(&address_);
    socklen_t length = sizeof address_;
    EXPECT_EQ(bind(socket_, generic, length), 0);
    EXPECT_EQ(getsockname(socket_, generic, &length), 0);
    if (accepts) listen(socket_, 64);
  }
  DeadCamera(const DeadCamera&) = delete;
  DeadCamera& operator=(const DeadCamera&) = delete;
  ~DeadCamera() { close(socket_); }

  [[nodiscard]] std::string url() const { return camera_at(ntohs(address_.sin_port)); }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_in address_{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
};

std::ptrdiff_t count_entries(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

std::size_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

void expect_rising(const std::vector<double>& times) {
  EXPECT_EQ(std::ranges::adjacent_find(times, std::greater_equal{}), times.end());
}

TEST_F(RunTest, ASilentServerTimesOut) {
  settings.open_timeout = 0.2;
  const DeadCamera silent(true);
  const StreamResult result = run({job(silent.url(), "out")}).jobs.at(0);
  EXPECT_EQ(result.outcome, Outcome::failed);
  EXPECT_THAT(result.error, HasSubstr("127.0.0.1"));
  EXPECT_THAT(files(), testing::IsEmpty());
}

TEST_F(RunTest, SilentHttpCamerasHoldUpNoOtherInput) {
  settings.open_timeout = 3600;
  const DeadCamera silent(true);
  std::vector<Job> jobs;
  while (jobs.size() < 12) {
    const int stream = static_cast<int>(jobs.size());
    jobs.push_back(
        job(silent.url().replace(0, 4, "http"), "dead" + std::to_string(stream), stream));
  }
  jobs.push_back(job(clip("in.mp4", 8), "file", 12));
  Running running(jobs, settings, open("cpu"));
  ASSERT_TRUE(eventually([&] { return running.monitor().progress().jobs_ended == 1; }));
  EXPECT_EQ(running.stop().jobs.at(12).frames, 8);
}

TEST_F(RunTest, AnHttpAddressIsTriedAgainWhenToldTo) {
  settings.reconnects = 1;
  const DeadCamera refusing(false);
  EXPECT_EQ(run({job(refusing.url().replace(0, 4, "http"), "out")}).jobs.at(0).outcome,
            Outcome::failed);
  EXPECT_THAT(log(), HasSubstr("reconnecting"));
}

TEST_F(RunTest, ReconnectionGivesUpWhenToldTo) {
  settings.reconnects = 3;
  const DeadCamera refusing(false);
  EXPECT_EQ(run({job(refusing.url(), "out")}).jobs.at(0).outcome, Outcome::failed);
  EXPECT_THAT(log(), HasSubstr("reconnecting"));
}

TEST_F(RunTest, ACameraThatNeverAnswersDoesNotOutlastTheDuration) {
  settings.duration = 0.2;
  const DeadCamera refusing(false);
  Running running({job(refusing.url(), "dead", 0), job(clip("in.mp4", 8), "file", 1)}, settings,
                  open("cpu"));
  ASSERT_TRUE(eventually([&] { return running.monitor().progress().jobs_ended == 2; }));
  const Report report = running.wait();
  EXPECT_EQ(report.jobs[0].outcome, Outcome::failed);
  EXPECT_THAT(report.jobs[0].error, HasSubstr("refused"));
  EXPECT_EQ(report.jobs[1].frames, 5);
}

class RtspTest : public RunTest {
 protected:
  void SetUp() override {
    const std::string python = "/usr/bin/python3";  // The one that has the system's bindings.
    const auto script = test::source_path("tests/stream/rtsp_server.py");
    if (!exists(script) || !std::filesystem::exists(python)) GTEST_SKIP() << "no " << script;
    server_.emplace(std::vector<std::string>{python, script});
    ASSERT_TRUE(eventually([&] {
      return server_->out().ends_with('\n') || server_->err().find("Error") != std::string::npos;
    }));
    if (server_->out().empty()) GTEST_SKIP() << "no gst-rtsp-server: " << server_->err();
    url = camera_at(std::stoi(server_->out()));
    settings.reconnects = 100'000;  // The server may not listen yet.
  }

  /// Restarts the server, and waits for frames from the new one.
  [[nodiscard]] bool restart(const Running& running) {
    const std::int64_t reconnects = running.status(0).reconnects;
    server_->signal(SIGUSR1);
    return eventually([&] { return running.status(0).reconnects > reconnects; }) &&
           running.reaches_frame(0, running.status(0).frames_out + 2);
  }

  std::string url;

 private:
  std::optional<test::Process> server_;
};

TEST_F(RtspTest, FiftyRestartsLeaveMemoryAndDescriptorsFlat) {
  const Job camera = job(url, "out");
  Running running({camera}, settings, open("cpu"));
  ASSERT_TRUE(running.reaches_frame(0, 5));
  for (int round = 0; round < 5; ++round) ASSERT_TRUE(restart(running));
  const std::size_t heap = heap_bytes();
  const std::ptrdiff_t descriptors = count_entries("/proc/self/fd");
  const std::ptrdiff_t threads = count_entries("/proc/self/task");
  for (int round = 5; round < 50; ++round) ASSERT_TRUE(restart(running));

  EXPECT_LE(heap_bytes(), heap + (1U << 20U));
  EXPECT_EQ(count_entries("/proc/self/fd"), descriptors);
  EXPECT_LE(count_entries("/proc/self/task"), threads + std::thread::hardware_concurrency());
  const StreamResult result = running.stop().jobs.at(0);
  EXPECT_EQ(result.outcome, Outcome::interrupted) << result.error;
  EXPECT_EQ(result.reconnects, 50);
  expect_rising(column(camera.meta_output, "time"));
}

TEST_F(RtspTest, ARecordingGoesOnThroughAnOutageAndADeviceFailure) {
  Job camera = job(url, "out");
  camera.video_output = folder / "out.mkv";
  settings.placement = options::Placement::streams;
  const auto doomed = faulty();
  Running running({camera}, settings, {doomed, faulty()});
  ASSERT_TRUE(running.reaches_frame(0, 5));
  ASSERT_TRUE(restart(running));
  doomed->break_down();
  ASSERT_TRUE(eventually([&] { return running.status(0).devices == "cpu#2"; }));
  ASSERT_TRUE(running.reaches_frame(0, running.status(0).frames_out + 5));
  const StreamResult result = running.stop().jobs.at(0);

  ASSERT_EQ(result.outcome, Outcome::interrupted) << result.error;
  const std::vector<double> times = test::probe_frame_times(camera.video_output);
  EXPECT_EQ(times.size(), result.frames);
  expect_rising(times);
  expect_rising(column(camera.meta_output, "time"));
}

TEST_F(RtspTest, DeadCamerasHoldUpNeitherAnotherNorTheStop) {
  settings.open_timeout = 3600;
  const DeadCamera silent(true);
  const DeadCamera refusing(false);
  Running running(
      {job(silent.url(), "silent", 0), job(refusing.url(), "refusing", 1), job(url, "live", 2)},
      settings, open("cpu"));
  ASSERT_TRUE(running.reaches_frame(2, 20));
  EXPECT_EQ(running.status(0).state, StreamState::opening);
  EXPECT_EQ(running.status(1).state, StreamState::reconnecting);
  for (const StreamResult& result : running.stop().jobs) {
    EXPECT_EQ(result.outcome, Outcome::interrupted) << result.error;
  }
  EXPECT_THAT(files(), testing::ElementsAre("live.jsonl", "live.npy"));
}

TEST_F(RtspTest, ADurationEndsTheRun) {
  settings.duration = 0.3;
  const Job camera = job(url, "out");
  const StreamResult result = run({camera}).jobs.at(0);
  ASSERT_EQ(result.outcome, Outcome::done) << result.error;
  EXPECT_EQ(result.reconnects, 0);
  EXPECT_LT(column(camera.meta_output, "time").back(), 0.3);
}

}  // namespace
}  // namespace pulvinar::stream
