#pragma once

#include <span>
#include <stop_token>

#include "devices/discovery.h"
#include "options/settings.h"
#include "stream/engine/monitor.h"
#include "stream/jobs/job.h"
#include "stream/jobs/report.h"
#include "stream/sources/timing.h"

namespace pulvinar::stream {

/// Does the jobs, and returns when each has ended. One job's failure is reported, and
/// does not stop the others. `stop` ends them early, with their outputs finished. Throws only what
/// keeps all of them from starting: a device that cannot be opened, or settings that cannot be met.
Report run(std::span<const Job> jobs, const options::Settings& settings, Monitor& monitor,
           std::stop_token stop = {});

/// The same, on `devices` instead of those that `settings` names.
Report run(std::span<const Job> jobs, const options::Settings& settings,
           const devices::DeviceSet& devices, Monitor& monitor, std::stop_token stop = {},
           const Tuning& tuning = {});

}  // namespace pulvinar::stream
