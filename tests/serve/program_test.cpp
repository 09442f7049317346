#include <fmt/core.h>
#include <gmock/gmock.h>

#include <csignal>

#include "serve/address.h"
#include "serve/client.h"
#include "serve/http.h"
#include "support/clips.h"
#include "support/process.h"

namespace pulvinar::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using namespace std::chrono_literals;

int announced_port(const Process& program) {
  const std::string label = "serving http://127.0.0.1:";
  for (int tries = 0; tries < 3000; ++tries, std::this_thread::sleep_for(10ms)) {
    const std::string log = program.err();
    const std::size_t found = log.find(label);
    if (found != std::string::npos) return std::stoi(log.substr(found + label.size()));
  }
  throw std::runtime_error("no address in: " + program.err());
}

TEST(ServingProgram, ShowsARunAndEndsDespiteAStuckViewer) {
  const ScratchFolder folder;
  const std::string clip = make_clip(folder / "clip.mp4", {.frames = 600, .rate = 10});
  const serve::HttpServer camera({}, nullptr);  // It refuses RTSP, so the stream never runs.
  const std::string url = fmt::format("rtsp://me:hunter2@127.0.0.1:{}/a", camera.address().port);
  Process program({"pulvinar", "run", clip, url, "--realtime", "--devices", "cpu", "--serve", "0"});
  const int port = announced_port(program);

  const Response picture =
      get_until(port, "/preview/0.jpg", [](const Response& got) { return got.status == 200; });
  write_file(folder / "seen.jpg", picture.body);
  EXPECT_EQ(decode_frames(folder / "seen.jpg", "gray").size(), 64 * 48);
  get_until(port, "/healthz", [](const Response& got) {
    return got.body == "ok: 1 running, 1 reconnecting, 0 failed\n";
  });
  const std::string metrics = get(port, "/metrics").body;
  EXPECT_THAT(metrics, HasSubstr(R"(pulvinar_stage_seconds_total{stage="dynamic",device="cpu"})"));
  EXPECT_THAT(metrics + get(port, "/status").body + program.err(), Not(HasSubstr("hunter2")));

  const Socket stuck = connect_and_send(port, "GET /preview/0.jpg HT");
  EXPECT_EQ(get(port, "/healthz").status, 200);
  program.signal(SIGINT);
  EXPECT_LT(program.wait(5s).status, 2);  // Sooner than the viewer would time out.
}

TEST(ServingProgram, APortInUseIsAnErrorBeforeAnyWork) {
  const ScratchFolder folder;
  const serve::HttpServer other({}, nullptr);
  const Outcome outcome =
      run_program({"pulvinar", "run", make_clip(folder / "clip.mp4"), "--meta", folder / "a.jsonl",
                   "--serve", std::to_string(other.address().port)});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr(serve::to_string(other.address()) + ": the port is in use"));
  EXPECT_FALSE(std::filesystem::exists(folder / "a.jsonl"));
}

}  // namespace
}  // namespace pulvinar::test
