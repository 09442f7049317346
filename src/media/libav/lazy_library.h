#pragma once

#include <string>

namespace pulvinar::media {

/// An FFmpeg library that is loaded on first use. Debian's libavfilter and libavdevice depend on 80
/// other libraries, which would double the start-up time of every run.
class LazyLibrary {
 public:
  /// `purpose` completes "needed to ...", for the Error if it is missing. It is never unloaded.
  LazyLibrary(const char* name, int major_version, const char* purpose);

  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address_of(name));
  }

 private:
  [[nodiscard]] void* address_of(const char* name) const;

  std::string file_;
  void* handle_;
};

}  // namespace pulvinar::media

/// The function of that name in `library`, with the type that its header declares.
#define PULVINAR_LAZY(library, function) (library).find<decltype(function)>(#function)
