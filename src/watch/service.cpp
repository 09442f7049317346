#include "watch/service.h"

#include <fmt/core.h>

#include <optional>
#include <thread>

#include "core/log.h"
#include "core/text.h"
#include "serve/server.h"
#include "watch/supervisor.h"
#include "watch/web/rig_routes.h"

namespace pulvinar::watch {
namespace {

void announce(const CameraRig& rig) {
  const std::string status = "watching " + counted(std::ssize(rig.cameras()), "camera");
  log::info("{}", status);
  Supervisor::ready(status);
}

void reload(CameraRig& rig) try {
  Supervisor::reloading();
  rig.reload();
  announce(rig);
} catch (const Error& error) {
  const std::string status = fmt::format("the old config runs on: {}", error.what());
  log::warning("{}", status);
  Supervisor::ready(status);
}

void supervise(CameraRig& rig, const stream::Monitor& monitor, const std::stop_token& stop,
               const std::function<bool()>& wants_reload) {
  constexpr std::chrono::milliseconds kTick{50};
  Supervisor supervisor;
  announce(rig);
  while (!stop.stop_requested()) {
    if (!rig.tend()) return rig.finish();
    supervisor.note(monitor.progress());
    std::this_thread::sleep_for(kTick);
    if (wants_reload()) reload(rig);
  }
}

}  // namespace

void run_service(const RigSource& source, const std::stop_token& stop,
                 const std::function<bool()>& wants_reload) {
  stream::block_write_signals();
  const RigConfig config = read_rig_config(source);
  stream::Monitor monitor;
  {
    CameraRig rig(source, config, monitor);
    std::optional<serve::Server> server;
    if (config.defaults.serve) {
      server.emplace(*config.defaults.serve, monitor,
                     std::bind_front(answer_for_rig, std::ref(rig)));
    }
    supervise(rig, monitor, stop, wants_reload);
    Supervisor::stopping();
  }
  const stream::Progress total = monitor.progress();
  log::info("{} analysed, {} dropped", counted(total.frames_out, "frame"), total.dropped);
}

}  // namespace pulvinar::watch
