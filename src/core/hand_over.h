#pragma once

#if defined(__SANITIZE_THREAD__)
#define PULVINAR_THREAD_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define PULVINAR_THREAD_SANITIZER
#endif
#endif

#ifdef PULVINAR_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>

extern "C" void __tsan_ignore_thread_begin();
extern "C" void __tsan_ignore_thread_end();
#endif

/// Tells ThreadSanitizer where TBB, which is not instrumented, passes work between threads. All
/// that a thread did before a `send` happens before what follows a later `receive` of that address.
/// In other builds these do nothing.
namespace pulvinar::hand_over {

inline void send([[maybe_unused]] const void* address) {
#ifdef PULVINAR_THREAD_SANITIZER
  __tsan_release(const_cast<void*>(address));
#endif
}

inline void receive([[maybe_unused]] const void* address) {
#ifdef PULVINAR_THREAD_SANITIZER
  __tsan_acquire(const_cast<void*>(address));
#endif
}

/// Receives at its start, and sends at its end.
class Scope {
 public:
  explicit Scope(const void* address) : address_(address) { receive(address); }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() { send(address_); }

 private:
  const void* address_;
};

/// Marks the making or destroying of TBB's nodes. Its workers reach those inside the library, with
/// no code of ours on the way to annotate.
struct TbbNodes {
#ifdef PULVINAR_THREAD_SANITIZER
  TbbNodes() {
    __tsan_ignore_thread_begin();
  }
  ~TbbNodes() {
    __tsan_ignore_thread_end();
  }
#endif
};

}  // namespace pulvinar::hand_over
