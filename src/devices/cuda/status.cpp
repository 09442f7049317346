#include "devices/cuda/status.h"

#include <fmt/core.h>

#include "core/error.h"

namespace pulvinar::devices::cuda {

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears the error, which the next launch would otherwise report.
  int ordinal = 0;
  cudaGetDevice(&ordinal);
  if (status == cudaErrorMemoryAllocation) {
    throw DeviceError(fmt::format(
        "cuda:{} is out of memory; free some, or use a smaller --size or fewer inputs at once",
        ordinal));
  }
  throw DeviceError(fmt::format("cuda:{} failed to {}: {}; check the GPU with nvidia-smi", ordinal,
                                action, cudaGetErrorString(status)));
}

void check_launch(const char* action) {
  check(cudaGetLastError(), action);
}

cudaStream_t activate(const Queue& queue) {
  check(cudaSetDevice(queue.device().id().ordinal), "become the current device");
  return static_cast<cudaStream_t>(queue.native_handle());
}

}  // namespace pulvinar::devices::cuda
