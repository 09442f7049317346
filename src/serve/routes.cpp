#include "serve/routes.h"

#include <fmt/core.h>

#include <array>
#include <string_view>

namespace pulvinar::serve {
namespace {

struct PageFile {
  std::string_view path;
  const char* type;
  const char* text;
};

constexpr std::array kPageFiles{
#include "page_files.inc"
};

}  // namespace

Reply Routes::get(const std::string& path) {
  for (const PageFile& file : kPageFiles) {
    if (file.path == (path == "/" ? "/index.html" : path)) return {200, file.text, file.type};
  }
  const auto now = [&] { return take_snapshot(monitor_, start_); };
  if (path == "/status") return {200, status_json(now()), "application/json"};
  if (path == "/metrics") {
    return {200, metrics_text(now()), "text/plain; version=0.0.4; charset=utf-8"};
  }
  if (path == "/healthz") {
    const Health health = health_of(now());
    return {health.ok ? 200 : 503, health.summary};
  }
  if (path.starts_with("/preview/")) return preview(path);
  return {404, "There is nothing here. Try /, /status, /metrics or /healthz.\n"};
}

Reply Routes::preview(const std::string& path) {
  using enum stream::StreamState;
  for (const stream::StreamStatus& status : monitor_.streams()) {
    if (status.state == ended || status.state == failed) continue;
    if (path != fmt::format("/preview/{}.jpg", status.stream)) continue;
    const auto thumbnail = previews_.latest(status.stream);
    if (!thumbnail) return {503, "There is no picture yet. Ask again in a moment.\n"};
    // The start tells this run's frames from those of an earlier one on the same port.
    return {200, thumbnail->jpeg, "image/jpeg",
            fmt::format("{:x}-{}", start_.date.time_since_epoch().count(), thumbnail->frame)};
  }
  return {404, "No such stream is open.\n"};
}

}  // namespace pulvinar::serve
