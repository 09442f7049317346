#pragma once

#include <cuda_runtime_api.h>

#include "devices/device.h"

namespace pulvinar::devices::cuda {

/// Throws a DeviceError unless `status` is success. `action` completes "failed to ...".
void check(cudaError_t status, const char* action);

/// Call after launching kernels.
void check_launch(const char* action);

/// Makes the queue's GPU current on this thread, and returns its stream. Call before launching.
cudaStream_t activate(const Queue& queue);

}  // namespace pulvinar::devices::cuda
