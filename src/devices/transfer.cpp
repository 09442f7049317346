#include "devices/transfer.h"

#include <atomic>

#include "devices/peer_access.h"

namespace pulvinar::devices {
namespace {

/// Calls an Arrival once the sender and each queue involved have reported. The sender reports after
/// releasing the link's lock, so that an Arrival never runs under it.
struct PendingArrival {
  Link::Arrival arrival;
  std::shared_ptr<const Event> ready;
  std::exception_ptr failure;
  std::atomic<int> parties = 1;

  void report() {
    if (--parties == 0) arrival(failure ? nullptr : ready, failure);
  }
};

void hold_until_done(Queue& queue, std::shared_ptr<const void> owner) {
  queue.notify([owner = std::move(owner)](const std::exception_ptr&) {});
}

}  // namespace

std::string_view to_string(Route route) {
  if (route == Route::direct) return "direct copy";
  return route == Route::peer ? "peer copy" : "pinned host memory";
}

Route find_route(Device& from, Device& to, RoutePolicy policy) {
  if (policy == RoutePolicy::always_staged) return Route::staged;
  if (from.id() == to.id()) return Route::direct;
  if (from.shares_host_memory() || to.shares_host_memory()) return Route::staged;
  return check_peer_access(from, to) == PeerAccess::verified ? Route::peer : Route::staged;
}

void copy_between(Queue& from, const void* source, Queue& to, void* target, std::size_t bytes,
                  Route route) {
  if (route != Route::staged) {
    to.wait_for(*from.record());
    to.copy(target, source, bytes);
    return;
  }
  Device& pinner = from.device().shares_host_memory() ? to.device() : from.device();
  const Buffer staging = pinner.staging().acquire(bytes);
  try {
    from.copy(staging.get(), source, bytes);
    to.wait_for(*from.record());
    to.copy(target, staging.get(), bytes);
  } catch (...) {
    hold_until_done(from, staging);  // If only `to` failed, this copy is still under way.
    throw;
  }
  hold_until_done(to, staging);
}

Link::Link(Device& from, Device& to, RoutePolicy policy)
    : route_(find_route(from, to, policy)),
      sender_(from.make_queue()),
      receiver_(to.make_queue()) {}

bool Link::is_download() const {
  return !sender_->device().shares_host_memory() && receiver_->device().shares_host_memory();
}

BufferPool& Link::landing() const {
  return is_download() ? sender_->device().staging() : receiver_->device().memory();
}

Queue& Link::enqueue(const Transfer& transfer) {
  if (transfer.written) sender_->wait_for(*transfer.written);
  if (is_download()) {
    sender_->copy(transfer.target, transfer.source, transfer.bytes);
    return *sender_;
  }
  copy_between(*sender_, transfer.source, *receiver_, transfer.target, transfer.bytes, route_);
  return *receiver_;
}

void Link::send(const Transfer& transfer, Arrival arrival) {
  const auto delivery = std::make_shared<PendingArrival>();
  delivery->arrival = std::move(arrival);
  std::unique_lock lock(mutex_);
  try {
    Queue& last = enqueue(transfer);
    delivery->ready = last.record();
    if (receiver_->device().shares_host_memory()) {
      ++delivery->parties;
      last.notify([delivery, owner = transfer.owner](std::exception_ptr failure) {
        delivery->failure = std::move(failure);
        delivery->report();
      });
    } else {
      hold_until_done(last, transfer.owner);
    }
  } catch (...) {
    delivery->failure = std::current_exception();
    delivery->parties = 1;
    hold_until_done(*sender_, transfer.owner);
    hold_until_done(*receiver_, transfer.owner);
  }
  lock.unlock();
  delivery->report();
}

}  // namespace pulvinar::devices
