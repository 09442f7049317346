#pragma once

#include <httplib.h>
#include <sys/types.h>

#include <cstddef>
#include <functional>
#include <list>
#include <utility>

#include "options/settings.h"

namespace pulvinar::serve {

/// Runs each of cpp-httplib's connections on a thread of its own, and limits them.
///
/// With the library's thread pool, a few stuck clients occupy every worker and delay shutdown, the
/// clients behind them use up the descriptors that cameras need, and a request can be of any size.
/// Here a new connection closes the oldest once there are `max_connections`, shutdown closes them
/// all, and the library sees only requests whose header has arrived and is at most 64 KiB.
class ConnectionQueue final : public httplib::TaskQueue {
 public:
  /// void in version 0.11, and bool in 0.18.
  using Enqueued = decltype(std::declval<httplib::TaskQueue>().enqueue({}));

  /// `listener` is the server's listening socket, which is bound to `address`.
  ConnectionQueue(int listener, options::Address address, std::size_t max_connections);
  ~ConnectionQueue() override;

  /// `job` answers the connection that was just accepted, and closes its socket.
  Enqueued enqueue(std::function<void()> job) override;
  void shutdown() override;

 private:
  class Connection;

  [[nodiscard]] std::pair<int, ino_t> find_new_socket() const;

  int listener_;
  options::Address address_;
  std::size_t max_connections_;
  std::list<Connection> connections_;  ///< Oldest first.
};

}  // namespace pulvinar::serve
