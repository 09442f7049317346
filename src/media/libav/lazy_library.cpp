#include "media/libav/lazy_library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "core/error.h"
#include "media/libav/handles.h"

namespace pulvinar::media {
namespace {

/// The copy beside libavformat is of the same build, wherever that is installed.
void* load(const std::string& file) {
  Dl_info format_library{};
  if (dladdr(avformat_configuration(), &format_library) != 0) {
    const auto beside = std::filesystem::path(format_library.dli_fname).replace_filename(file);
    if (void* handle = dlopen(beside.c_str(), RTLD_LAZY)) return handle;
  }
  return dlopen(file.c_str(), RTLD_LAZY);
}

}  // namespace

LazyLibrary::LazyLibrary(const char* name, int major_version, const char* purpose)
    : file_(fmt::format("lib{}.so.{}", name, major_version)), handle_(load(file_)) {
  if (handle_ == nullptr) {
    throw Error(fmt::format("cannot load {}, which is needed to {}; install FFmpeg's lib{}", file_,
                            purpose, name));
  }
}

void* LazyLibrary::address_of(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw Error(fmt::format("{} lacks {}; reinstall FFmpeg", file_, name));
  return address;
}

}  // namespace pulvinar::media
