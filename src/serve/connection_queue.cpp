#include "serve/connection_queue.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>

#include "core/log.h"
#include "serve/address.h"

namespace pulvinar::serve {
namespace {

constexpr std::size_t kMaxHeaderBytes = std::size_t{64} * 1024;

/// Waits for a request's header without consuming it. False if it is too long, or the client closes
/// the connection, or is silent for the read timeout that the library has set on the socket.
bool wait_for_header(int socket) {
  std::string bytes(kMaxHeaderBytes, '\0');
  const auto peek = [&](std::size_t count, int flags) {
    return TEMP_FAILURE_RETRY(recv(socket, bytes.data(), count, MSG_PEEK | flags));
  };
  for (ssize_t seen = 0; seen < std::ssize(bytes) && peek(seen + 1, MSG_WAITALL) > seen;) {
    seen = peek(bytes.size(), 0);
    if (seen <= 0) return false;
    if (std::string_view(bytes.data(), seen).find("\r\n\r\n") != std::string_view::npos)
      return true;
  }
  return false;
}

}  // namespace

/// Holds a duplicate of the socket, since the job closes the original at any time.
class ConnectionQueue::Connection {
 public:
  Connection(int socket, ino_t inode, const std::function<void()>& job)
      : socket_(fcntl(socket, F_DUPFD_CLOEXEC, 0)), inode_(inode) {
    if (socket_ < 0) throw std::system_error(errno, std::generic_category());
    try {
      thread_ = std::thread(&Connection::run, this, job);
    } catch (...) {
      close(socket_);
      throw;
    }
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  ~Connection() {
    ::shutdown(socket_, SHUT_RDWR);  // Ends the thread's blocking calls.
    thread_.join();
    close(socket_);
  }

  [[nodiscard]] ino_t inode() const { return inode_; }
  [[nodiscard]] bool done() const { return done_; }

 private:
  void run(const std::function<void()>& job) {
    try {
      if (!wait_for_header(socket_)) ::shutdown(socket_, SHUT_RDWR);
      job();
    } catch (const std::exception& error) {
      log::debug("cannot answer a request: {}", error.what());
    }
    done_ = true;
  }

  int socket_;
  ino_t inode_;
  std::atomic<bool> done_ = false;
  std::thread thread_;
};

ConnectionQueue::ConnectionQueue(int listener, options::Address address,
                                 std::size_t max_connections)
    : listener_(listener), address_(std::move(address)), max_connections_(max_connections) {}

ConnectionQueue::~ConnectionQueue() = default;

ConnectionQueue::Enqueued ConnectionQueue::enqueue(std::function<void()> job) {
  connections_.remove_if([](const Connection& connection) { return connection.done(); });
  if (connections_.size() == max_connections_) connections_.pop_front();
  const auto [socket, inode] = find_new_socket();
  fcntl(socket, F_SETFD, FD_CLOEXEC);  // Version 0.11 does not set it.
  try {
    connections_.emplace_back(socket, inode, job);
  } catch (const std::system_error&) {  // Out of descriptors or threads: drop the client.
    ::shutdown(socket, SHUT_RDWR);
    job();
  }
  return static_cast<Enqueued>(true);
}

void ConnectionQueue::shutdown() {
  connections_.clear();
}

/// The library does not pass the accepted socket on. It is the only one at the server's address
/// that is not yet in `connections_`, and descriptors are allocated from 0 up, so the search is
/// short.
std::pair<int, ino_t> ConnectionQueue::find_new_socket() const {
  const bool any_host = address_.host == "0.0.0.0" || address_.host == "::";
  for (int socket = 0, end = getdtablesize(); socket < end; ++socket) {
    struct stat status {};
    if (socket == listener_ || fstat(socket, &status) != 0 || !S_ISSOCK(status.st_mode) ||
        std::ranges::count(connections_, status.st_ino, &Connection::inode) > 0) {
      continue;
    }
    const auto local = local_address(socket);
    if (local && local->port == address_.port && (any_host || local->host == address_.host)) {
      return {socket, status.st_ino};
    }
  }
  return {-1, 0};
}

}  // namespace pulvinar::serve
