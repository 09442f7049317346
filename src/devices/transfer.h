#pragma once

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "devices/device.h"
#include "devices/plane_batch.h"

namespace pulvinar::devices {

/// How bytes get from one logical device to another.
enum class Route {
  direct,  ///< One copy within the host, or within one GPU.
  peer,    ///< One copy from a GPU to another.
  staged,  ///< Through pinned host memory.
};

std::string_view to_string(Route route);

enum class RoutePolicy { fastest, always_staged };

/// Between two GPUs, the first call enables peer access in this direction and tries it with a
/// pattern, so it may block. If the pattern does not arrive, it warns and answers `staged`.
Route find_route(Device& from, Device& to, RoutePolicy policy = RoutePolicy::fastest);

/// Enqueues a copy from the memory of one queue's device to that of another's. It follows the work
/// so far of `from`, and later work of `to` follows it. The caller blocks if a CPU waits for a GPU.
void copy_between(Queue& from, const void* source, Queue& to, void* target, std::size_t bytes,
                  Route route);

struct Transfer {
  void* target = nullptr;  ///< From the link's `landing()`.
  const void* source = nullptr;
  std::size_t bytes = 0;
  std::shared_ptr<const Event> written;  ///< Recorded after the source's last write; null if done.
  std::shared_ptr<const void> owner;     ///< Keeps both ends alive; held until the copy is over.
};

/// A one-way connection between two logical devices, which must outlive it. It copies on queues of
/// its own, beside the devices' work. Thread safe. Its destructor waits for the transfers.
class Link {
 public:
  /// Gets a failure, or else an event that a queue of the target device must `wait_for` before it
  /// uses the data. That wait never blocks: a CPU is only told once the data is there. It is called
  /// exactly once, on any thread, perhaps within `send`. It must be brief and must not throw.
  using Arrival = std::function<void(std::shared_ptr<const Event> ready, std::exception_ptr)>;

  Link(Device& from, Device& to, RoutePolicy policy = RoutePolicy::fastest);

  [[nodiscard]] Route route() const { return route_; }

  /// The pool for a transfer's target: memory that the target device can use, and that this link
  /// fills at full speed.
  [[nodiscard]] BufferPool& landing() const;

  /// Never waits for a GPU. Failures go to `arrival`.
  void send(const Transfer& transfer, Arrival arrival);

  /// Sends `planes`, and returns their copy, which is not to be read before `arrival` allows it.
  /// Throws DeviceError, and does not call `arrival`, if there is no memory for the copy.
  template <class T>
  PlaneBatch<T> send(const PlaneBatch<T>& planes, std::shared_ptr<const Event> written,
                     Arrival arrival) {
    PlaneBatch<T> copy(landing(), planes.size(), planes.count());
    send(planes, copy, std::move(written), std::move(arrival));
    return copy;
  }

  /// The same into `copy`, from `landing()`, for an `arrival` that needs to capture it.
  template <class T>
  void send(const PlaneBatch<T>& planes, const PlaneBatch<T>& copy,
            std::shared_ptr<const Event> written, Arrival arrival) {
    auto owner = std::make_shared<std::pair<PlaneBatch<T>, PlaneBatch<T>>>(planes, copy);
    send({copy.data(), planes.data(), planes.bytes(), std::move(written), std::move(owner)},
         std::move(arrival));
  }

 private:
  [[nodiscard]] bool is_download() const;

  /// Returns the queue on which the copy ends.
  Queue& enqueue(const Transfer& transfer);

  Route route_;
  std::mutex mutex_;
  std::unique_ptr<Queue> sender_;
  std::unique_ptr<Queue> receiver_;
};

}  // namespace pulvinar::devices
