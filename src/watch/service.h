#pragma once

#include <functional>
#include <stop_token>

#include "watch/config/rig_config.h"

namespace pulvinar::watch {

/// Runs a rig, with its page and its API, until `stop` is requested or its cameras have all ended.
/// It reads the config again whenever `wants_reload` says so. Throws Error if the rig cannot start,
/// or ends by itself in a failure.
void run_service(const RigSource& source, const std::stop_token& stop,
                 const std::function<bool()>& wants_reload);

}  // namespace pulvinar::watch
