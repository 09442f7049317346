#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "core/error.h"
#include "devices/cuda/accumulate.h"
#include "devices/cuda/cuda_queue.h"
#include "devices/cuda/nccl_collective.h"
#include "devices/cuda/status.h"
#include "devices/cuda_module.h"
#include "devices/slab_allocator.h"

namespace pulvinar::devices::cuda {
namespace {

constexpr std::pair kOldestCompute{7, 5};

BufferPool device_pool(int ordinal) {
  const auto allocate = [ordinal](std::size_t bytes) {
    void* block = nullptr;
    check(cudaSetDevice(ordinal), "become the current device");
    check(cudaMalloc(&block, bytes), "allocate memory");
    return block;
  };
  return BufferPool(in_slabs({allocate, [](void* block) { cudaFree(block); }}));
}

BufferPool pinned_pool(int ordinal) {
  const auto allocate = [ordinal](std::size_t bytes) {
    void* block = nullptr;
    check(cudaSetDevice(ordinal), "become the current device");
    check(cudaHostAlloc(&block, bytes, cudaHostAllocPortable), "pin host memory");
    return block;
  };
  return BufferPool(in_slabs({allocate, [](void* block) { cudaFreeHost(block); }}));
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(GpuInfo info)
      : info_(std::move(info)),
        memory_(device_pool(info_.ordinal)),
        staging_(pinned_pool(info_.ordinal)) {}

  [[nodiscard]] DeviceId id() const override { return {DeviceKind::cuda, info_.ordinal}; }
  [[nodiscard]] std::string name() const override { return info_.name; }
  [[nodiscard]] std::size_t memory_bytes() const override { return info_.memory_bytes; }
  BufferPool& memory() override { return memory_; }
  BufferPool& staging() override { return staging_; }
  BufferPool make_private_pool() override { return device_pool(info_.ordinal); }
  std::unique_ptr<Queue> make_queue() override { return cuda::make_queue(*this); }

 private:
  GpuInfo info_;
  BufferPool memory_;
  BufferPool staging_;
};

int gpu_count() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaErrorNoDevice) return 0;
  if (status == cudaErrorInsufficientDriver) {
    throw DeviceError(
        fmt::format("the NVIDIA driver is too old for CUDA {}; update it", CUDART_VERSION / 1000));
  }
  if (status != cudaSuccess) {
    throw DeviceError(fmt::format("the NVIDIA driver does not start ({}); check it with nvidia-smi",
                                  cudaGetErrorString(status)));
  }
  return count;
}

GpuInfo describe(int ordinal) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, ordinal), "describe itself");
  GpuInfo info{
      ordinal, properties.name, properties.major, properties.minor, properties.totalGlobalMem, {},
      {}};
  if (std::pair(properties.major, properties.minor) < kOldestCompute) {
    info.problem = fmt::format("{} has compute capability {}.{}, and {}.{} is needed", info.name,
                               properties.major, properties.minor, kOldestCompute.first,
                               kOldestCompute.second);
  }
  for (int other = 0; other < gpu_count(); ++other) {
    int reachable = 0;
    if (other != ordinal) check(cudaDeviceCanAccessPeer(&reachable, ordinal, other), "find peers");
    if (reachable != 0) info.peers.push_back(other);
  }
  return info;
}

std::vector<GpuInfo> list() {
  std::vector<GpuInfo> gpus(gpu_count());
  for (int ordinal = 0; GpuInfo & gpu : gpus) gpu = describe(ordinal++);
  return gpus;
}

std::shared_ptr<Device> open(int ordinal) {
  if (const int count = gpu_count(); ordinal >= count) {
    throw DeviceError(fmt::format("this machine has {} GPU{}", count, count == 1 ? "" : "s"));
  }
  GpuInfo info = describe(ordinal);
  if (!info.problem.empty()) throw DeviceError(info.problem);
  // libavutil shares the primary context with NVDEC only if it has this flag.
  check(cudaInitDevice(ordinal, cudaDeviceScheduleBlockingSync, cudaInitDeviceFlagsAreValid),
        "start");
  return std::make_shared<CudaDevice>(std::move(info));
}

bool enable_peer_access(int reader, int owner) {
  int reachable = 0;
  check(cudaDeviceCanAccessPeer(&reachable, reader, owner), "find peers");
  if (reachable == 0) return false;
  check(cudaSetDevice(reader), "become the current device");
  const cudaError_t status = cudaDeviceEnablePeerAccess(owner, 0);
  cudaGetLastError();  // A refusal, such as for too many peers, leaves the GPU usable.
  return status == cudaSuccess || status == cudaErrorPeerAccessAlreadyEnabled;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const CudaDevices pulvinar_cuda_devices{
    list, open, enable_peer_access, accumulate, wait_for_stream, make_nccl_collective};

}  // namespace pulvinar::devices::cuda
