#include "models/onnx/runtime.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "core/log.h"
#include "core/text.h"
#include "devices/module_path.h"

namespace pulvinar::models::onnx {
namespace {

namespace fs = std::filesystem;

// Later libraries serve it too, and the header only ever grows.
constexpr int kOldestVersion = 17;

fs::path library_path() {
  if (const char* chosen = secure_getenv("PULVINAR_ONNXRUNTIME")) return chosen;
  const fs::path own = devices::find_module("onnxruntime/libonnxruntime.so");
  return own.empty() ? "libonnxruntime.so" : own;
}

const OrtApi* load_api() {
  // Its own switch for that comes too late for the first event.
  setenv("ORT_DISABLE_TELEMETRY", "1", 1);  // NOLINT(concurrency-mt-unsafe): once, and early.
  void* library = dlopen(library_path().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "OrtGetApiBase") : nullptr;
  if (entry == nullptr) {
    throw Error(fmt::format(
        "ONNX Runtime does not load ({}); name libonnxruntime.so in PULVINAR_ONNXRUNTIME, install "
        "libonnxruntime-dev, or in a checkout run scripts/fetch-onnxruntime",
        dlerror()));  // NOLINT(concurrency-mt-unsafe): it is, in glibc.
  }
  const OrtApiBase* base = reinterpret_cast<const OrtApiBase* (*)()>(entry)();
  if (const OrtApi* found = base->GetApi(kOldestVersion)) return found;
  throw Error(fmt::format("ONNX Runtime {} is too old; install 1.{} or later",
                          base->GetVersionString(), kOldestVersion));
}

void log_message(void* /*context*/, OrtLoggingLevel /*level*/, const char* /*category*/,
                 const char* /*id*/, const char* /*place*/, const char* message) {
  log::debug("ONNX Runtime: {}", message);
}

}  // namespace

const OrtApi& api() {
  static const OrtApi* const loaded = load_api();
  return *loaded;
}

// Never released, since a caller's static objects may hold sessions.
OrtEnv& environment() {
  static OrtEnv* const made = make(api().ReleaseEnv, api().CreateEnvWithCustomLogger, log_message,
                                   nullptr, ORT_LOGGING_LEVEL_WARNING, "pulvinar")
                                  .release();
  return *made;
}

void preload_cuda_libraries() {
  std::error_code missing;
  for (const auto& file : fs::directory_iterator(library_path().parent_path() / "cuda", missing)) {
    dlopen(fs::canonical(file, missing).c_str(), RTLD_LAZY | RTLD_LOCAL);
  }
}

void check(OrtStatus* status) {
  if (status == nullptr) return;
  const Handle<OrtStatus> owned(status, api().ReleaseStatus);
  throw RuntimeError(api().GetErrorCode(status),
                     std::string(trimmed(api().GetErrorMessage(status))));
}

}  // namespace pulvinar::models::onnx
