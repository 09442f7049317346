#pragma once

namespace pulvinar::devices {

/// Restores the thread's current CUDA context at destruction. Our GPU work changes that context,
/// which must not leak to a caller's thread. It does nothing without a driver.
class ContextKeeper {
 public:
  ContextKeeper();
  ContextKeeper(const ContextKeeper&) = delete;
  ContextKeeper& operator=(const ContextKeeper&) = delete;
  ~ContextKeeper();

 private:
  void* context_;
};

}  // namespace pulvinar::devices
