#include "devices/module_path.h"

#include <dlfcn.h>

namespace pulvinar::devices {
namespace {

namespace fs = std::filesystem;

/// The folder of the program or shared library that holds this code.
fs::path own_folder() {
  std::error_code ignored;
  Dl_info info{};
  const bool named = dladdr(reinterpret_cast<void*>(&own_folder), &info) != 0;
  // For a program, dladdr gives argv[0], which need not be a path.
  const bool library =
      named && fs::path(info.dli_fname).filename().string().find(".so") != std::string::npos;
  return fs::canonical(library ? info.dli_fname : "/proc/self/exe", ignored).parent_path();
}

}  // namespace

fs::path find_module(const fs::path& name) {
  const fs::path here = own_folder();
  const fs::path installed = (here / PULVINAR_BIN_TO_LIB).lexically_normal();
  for (const fs::path& folder : {here, here.parent_path() / "lib", installed}) {
    std::error_code ignored;
    if (fs::exists(folder / name, ignored)) return folder / name;
  }
  return {};
}

}  // namespace pulvinar::devices
