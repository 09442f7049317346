#pragma once

#include <functional>
#include <memory>
#include <utility>

/// The rules for calling the library. Its threads never touch Python, so nothing here can deadlock
/// on the GIL. A step goes to Python through a StepChannel, and whatever waits for those threads
/// with the GIL held, as destructors do, closes its channels first.
namespace pulvinar::python {

/// Calls `work` with the GIL released. Throws Error in a process that `is_forked`.
void without_gil(const std::function<void()>& work);

/// Waits for the calls that daemon threads are still in, before exit destroys what they use.
void wait_for_calls();

/// Whether this is the child of a process that had used the library. It lacks the library's
/// threads, and would wait for them forever.
bool is_forked();

/// Owns an object whose destructor waits for the library's threads.
struct UnlessForked {
  template <class T>
  void operator()(T* object) const {
    if (!is_forked()) delete object;
  }
};
template <class T>
using Owner = std::unique_ptr<T, UnlessForked>;

template <class T, class... Arguments>
std::shared_ptr<T> make_shared_owner(Arguments&&... arguments) {
  return Owner<T>(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace pulvinar::python
