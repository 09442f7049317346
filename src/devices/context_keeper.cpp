#include "devices/context_keeper.h"

#include <dlfcn.h>

namespace pulvinar::devices {
namespace {

struct Driver {
  int (*get_context)(void**) = nullptr;
  int (*set_context)(void*) = nullptr;
};

Driver find_driver() {
  void* library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) return {};
  return {reinterpret_cast<int (*)(void**)>(dlsym(library, "cuCtxGetCurrent")),
          reinterpret_cast<int (*)(void*)>(dlsym(library, "cuCtxSetCurrent"))};
}

const Driver& driver() {
  static const Driver found = find_driver();
  return found;
}

/// Null if there is none, for instance before the driver is initialised.
void* current_context() {
  void* context = nullptr;
  return driver().get_context != nullptr && driver().get_context(&context) == 0 ? context : nullptr;
}

}  // namespace

ContextKeeper::ContextKeeper() : context_(current_context()) {}

ContextKeeper::~ContextKeeper() {
  if (current_context() != context_) driver().set_context(context_);
}

}  // namespace pulvinar::devices
