#pragma once

#include <span>

#include "devices/discovery.h"
#include "options/settings.h"
#include "stream/jobs/job.h"

namespace pulvinar::stream {

/// The devices that the settings name. The automatic choice is the CPU if that would be done before
/// a GPU, which takes PULVINAR_GPU_START seconds to start; CUDA is then never loaded.
devices::DeviceSet open_devices_for(std::span<const Job> jobs, const options::Settings& settings);

}  // namespace pulvinar::stream
