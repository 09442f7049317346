#include "serve/server.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "serve/client.h"
#include "support/scratch_folder.h"
#include "support/source_tree.h"

namespace pulvinar::serve {
namespace {

using nlohmann::json;
using stream::StreamState;
using test::send_request;
using testing::HasSubstr;
using testing::Not;

class ServerTest : public testing::Test {
 protected:
  void add_camera(int stream, const std::string& name, StreamState state = StreamState::running) {
    monitor.open(stream, name);
    monitor.update(stream, [&](stream::StreamStatus& status) {
      status.state = state;
      status.live = true;
      status.devices = "cpu";
      status.frames_in = 10;
      status.frames_out = 3;
      status.dropped = 5;
      status.reconnects = 2;
      for (const double seconds : {0.0625, 0.125, 0.5}) status.latency.add(seconds);
    });
  }

  void add_example_run() {
    monitor.expect_jobs(3);
    add_camera(0, "door");
    monitor.open(1, "clip.mp4");
    monitor.update(1, [](stream::StreamStatus& status) { status.frames_expected = 100; });
    monitor.add_time("static", "cuda:0", 4, 0.25);
  }

  test::Response get(const std::string& path, const std::string& headers = "") {
    return test::get(server.port(), path, headers);
  }

  stream::Monitor monitor;
  Server server{{}, monitor};
};

TEST_F(ServerTest, MetricsGiveEachStreamAndStage) {
  add_example_run();
  const test::Response response = get("/metrics");
  EXPECT_THAT(response.header("Content-Type"), HasSubstr("version=0.0.4"));
  for (const std::string line : {
           "inputs 3",
           "inputs_ended_total 0",
           "frames_out_total 3",
           R"(stream_up{stream="0",name="door"} 1)",
           R"(stream_up{stream="1",name="clip.mp4"} 0)",
           R"(stream_frames_in_total{stream="0",name="door"} 10)",
           R"(stream_frames_out_total{stream="0",name="door"} 3)",
           R"(stream_frames_dropped_total{stream="0",name="door"} 5)",
           R"(stream_reconnects_total{stream="0",name="door"} 2)",
           R"(stream_latency_seconds_bucket{stream="0",name="door",le="0.032"} 0)",
           R"(stream_latency_seconds_bucket{stream="0",name="door",le="0.128"} 2)",
           R"(stream_latency_seconds_bucket{stream="0",name="door",le="+Inf"} 3)",
           R"(stream_latency_seconds_sum{stream="0",name="door"} 0.6875)",
           R"(stage_seconds_total{stage="static",device="cuda:0"} 0.25)",
           R"(stage_frames_total{stage="static",device="cuda:0"} 4)",
       }) {
    EXPECT_THAT(response.body, HasSubstr("\npulvinar_" + line + "\n"));
  }
}

TEST_F(ServerTest, StatusKeepsItsFirstSchema) {
  add_example_run();
  const json status = json::parse(get("/status").body).flatten();
  const json promised =
      json::parse(test::read_file(test::source_path("tests/fixtures/status_v1.json"))).flatten();
  for (const auto& [field, value] : promised.items()) {
    ASSERT_TRUE(status.contains(field)) << field;
    if (field == "/version" || field == "/start_time" || field == "/uptime") {
      EXPECT_EQ(status[field].type(), value.type()) << field;
    } else if (value.is_number()) {
      EXPECT_NEAR(status[field].get<double>(), value.get<double>(), 1e-9) << field;
    } else {
      EXPECT_EQ(status[field], value) << field;
    }
  }
}

TEST_F(ServerTest, NamesStayTextAndHoldNoPassword) {
  add_camera(0, "a\"b\\c\n<script>\xff é");
  add_camera(1, "rtsp://me:hunter2@camera/live?token=hunter2");
  const test::Response status = get("/status");
  const std::string metrics = get("/metrics").body;
  EXPECT_EQ(status.header("Content-Type"), "application/json");
  EXPECT_EQ(json::parse(status.body)["streams"][0]["name"], R"(a"b\c\x0a<script>\xff é)");
  EXPECT_THAT(metrics, HasSubstr(R"(name="a\"b\\c\\x0a<script>\\xff é"} 1)"));
  EXPECT_THAT(status.body + metrics, Not(HasSubstr("hunter2")));
  EXPECT_THAT(get("/").body, Not(HasSubstr("<script>")));
  EXPECT_THAT(get("/page.js").body, Not(HasSubstr("innerHTML")));
}

TEST_F(ServerTest, IsHealthyUnlessAStreamIsDownAndNoneRuns) {
  EXPECT_EQ(get("/healthz").status, 200);
  add_camera(0, "door", StreamState::opening);
  EXPECT_EQ(get("/healthz").status, 200);
  add_camera(0, "door", StreamState::reconnecting);
  EXPECT_EQ(get("/healthz").status, 503);
  add_camera(1, "yard");
  EXPECT_EQ(get("/healthz").status, 200);
  EXPECT_EQ(get("/healthz").body, "ok: 1 running, 1 reconnecting, 0 failed\n");
  monitor.close(1, StreamState::failed);
  EXPECT_EQ(get("/healthz").body, "down: 0 running, 1 reconnecting, 1 failed\n");
}

TEST_F(ServerTest, ServesThePageWholeAndUnderAPolicy) {
  for (const std::string file : {"index.html", "page.css", "page.js", "icon.svg"}) {
    const test::Response response = get(file == "index.html" ? "/?x=1" : "/" + file,
                                        "Accept-Encoding: br, gzip\r\nRange: bytes=5-999999\r\n");
    EXPECT_EQ(response.status, 200);
    EXPECT_EQ(response.body, test::read_file(test::source_path("src/serve/page/" + file)));
    EXPECT_THAT(response.header("Content-Security-Policy"), HasSubstr("default-src 'none'"));
    EXPECT_EQ(response.header("X-Content-Type-Options"), "nosniff");
  }
  for (const char* path : {"/nothing", "/../CMakeLists.txt", "/preview/0.jpg", "/preview/"}) {
    EXPECT_EQ(get(path).status, 404) << path;
  }
}

TEST_F(ServerTest, IsReadOnly) {
  for (const std::string method : {"POST", "PUT", "DELETE", "PATCH", "OPTIONS"}) {
    const test::Response response =
        send_request(server.port(), method + " /status HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}");
    EXPECT_EQ(response.status, 405) << method;
    EXPECT_EQ(response.header("Allow"), "GET, HEAD");
  }
  const test::Response head = send_request(server.port(), "HEAD / HTTP/1.0\r\n\r\n");
  EXPECT_EQ(head.header("Content-Length"), std::to_string(get("/").body.size()));
  EXPECT_EQ(head.body, "");
  EXPECT_EQ(send_request(server.port(), "nonsense\r\n\r\n").status, 400);
}

TEST_F(ServerTest, OnLoopbackAnswersOnlyToLoopbackNames) {
  const auto request_for = [](const std::string& host) {
    return "GET /status HTTP/1.1\r\nHost: " + host + "\r\n\r\n";
  };
  for (const char* host : {"localhost:1234", "127.0.0.1", "[::1]:80"}) {
    EXPECT_EQ(send_request(server.port(), request_for(host)).status, 200) << host;
  }
  for (const char* host : {"host.example", "localhost.example:80", "192.0.2.1", "["}) {
    EXPECT_EQ(send_request(server.port(), request_for(host)).status, 403) << host;
  }
  EXPECT_TRUE(accepts_host({"0.0.0.0", 8080}, "host.example"));
}

}  // namespace
}  // namespace pulvinar::serve
