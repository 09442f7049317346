#pragma once

#include <memory>
#include <optional>
#include <span>

#include "devices/blocking_copier.h"
#include "operators/device_context.h"
#include "stream/engine/device_pool.h"
#include "stream/engine/workers.h"

namespace pulvinar::stream {

/// Runs the operators that make one result of a few pictures, such as a panorama, and so are no
/// stages. It has one device, and the engine's workers. One thread at a time may use it.
class OperatorSession {
 public:
  explicit OperatorSession(const std::shared_ptr<devices::Device>& device)
      : pool_({&device, 1}), context_(*device) {}

  [[nodiscard]] devices::Device& device() const { return *pool_.all().front()->device; }
  [[nodiscard]] const std::shared_ptr<devices::Device>& holder(bool on_device) const {
    return on_device ? pool_.all().front()->device : pool_.host().device;
  }
  [[nodiscard]] operators::DeviceContext& context() { return context_; }

  /// Returns `work()`. On a CPU its parallel loops share the workers with the process's streams.
  /// On a GPU it waits for the device, which no worker may.
  template <class Work>
  auto run(const Work& work) {
    if (!device().shares_host_memory()) return work();
    std::optional<decltype(work())> result;
    workers_.execute([&] { result.emplace(work()); });
    return std::move(*result);
  }

  /// These two wait for the copy. The other end is the host, unless it is `on_device` already.
  devices::PictureBuffer upload(const devices::PictureBuffer& picture, bool on_device) {
    return copier_.copy(picture, *holder(on_device), device());
  }
  devices::PictureBuffer download(const devices::PictureBuffer& picture, bool on_device = false) {
    context_.queue().finish();
    return copier_.copy(picture, device(), *holder(on_device));
  }

  /// Frees the work space of earlier calls.
  void trim() {
    context_.trim();
    pool_.trim();
  }

 private:
  Workers workers_;
  DevicePool pool_;
  devices::BlockingCopier copier_;
  operators::DeviceContext context_;
};

}  // namespace pulvinar::stream
