#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <thread>

#include "options/settings.h"

namespace httplib {
class Server;
}

namespace pulvinar::serve {

struct Reply {
  int status = 200;
  std::string body;
  std::string type = "text/plain; charset=utf-8";
  std::string tag{};  ///< Its ETag, if any. A client that has this version is not sent it again.
};

/// Called on many threads at once.
using Router = std::function<Reply(const std::string& path)>;

/// Whether a server at `address` answers a request with this Host header. On loopback it must name
/// a loopback host. Otherwise any web site could read the answers through a visitor's browser, by
/// pointing its own name at 127.0.0.1 (DNS rebinding).
bool accepts_host(const options::Address& address, const std::string& host_header);

/// A read-only HTTP server: only GET and HEAD reach its router. It answers one request on each
/// connection. Destruction waits for no client.
class HttpServer {
 public:
  /// One more closes the oldest.
  static constexpr std::size_t kMaxConnections = 64;

  /// Throws Error if it cannot listen there. A client that is silent for `timeout` is dropped.
  HttpServer(const options::Address& address, Router router,
             std::chrono::milliseconds timeout = std::chrono::seconds(10));
  ~HttpServer();

  /// Numeric, with the port that it got.
  [[nodiscard]] const options::Address& address() const { return address_; }

 private:
  void bind(const options::Address& address);
  void set_handlers(Router router);
  void start();

  std::unique_ptr<httplib::Server> server_;
  int listener_ = -1;  ///< Owned by `server_`.
  options::Address address_;
  std::jthread thread_;
};

}  // namespace pulvinar::serve
