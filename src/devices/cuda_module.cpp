#include "devices/cuda_module.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "core/error.h"
#include "devices/module_path.h"

namespace pulvinar::devices {
namespace {

namespace fs = std::filesystem;

constexpr const char* kModuleFile = "libpulvinar_cuda.so";
constexpr bool kBuiltWithCuda = PULVINAR_HAS_CUDA != 0;

struct Module {
  void* handle = nullptr;
  std::string problem;
};

Module load_module() {
  if (!has_nvidia_driver()) return {nullptr, "no NVIDIA driver is installed"};
  if (!kBuiltWithCuda) {
    return {nullptr, "this build has no CUDA support; install the CUDA toolkit and build again"};
  }
  const char* chosen = secure_getenv("PULVINAR_CUDA_MODULE");
  const fs::path path = chosen != nullptr ? chosen : find_module(kModuleFile);
  if (path.empty()) {
    return {nullptr, fmt::format("{} is missing; install the package pulvinar-cuda, or build it",
                                 kModuleFile)};
  }
  // Never unloaded: pooled buffers carry its code in their deleters.
  if (void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return {handle, {}};
  return {nullptr, fmt::format("the CUDA module does not load ({}); install cuFFT, or add its "
                               "folder to LD_LIBRARY_PATH",
                               dlerror())};  // NOLINT(concurrency-mt-unsafe): it is, in glibc.
}

}  // namespace

const CudaDevices& cuda_devices() {
  return *static_cast<const CudaDevices*>(cuda_module_symbol("pulvinar_cuda_devices"));
}

bool has_nvidia_driver() {
  static const bool found = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL) != nullptr;
  return found;
}

const void* cuda_module_symbol(const char* name) {
  static const Module cuda = load_module();
  if (cuda.handle == nullptr) throw DeviceError(cuda.problem);
  if (const void* symbol = dlsym(cuda.handle, name)) return symbol;
  throw DeviceError(fmt::format("{} is from another version; build or install again", kModuleFile));
}

}  // namespace pulvinar::devices
