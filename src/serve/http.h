#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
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
  std::filesystem::path file{};  ///< Sent in place of `body`, or the range of it that is asked for.
};

/// Called on many threads at once.
using Router = std::function<Reply(const std::string& path)>;

struct Request {
  std::string method;
  std::string path;
  std::map<std::string, std::string> query{};
  std::string authorization{};
  bool has_origin = false;  ///< A browser sends that with all that a script asks of another site.
  std::string body{};       ///< Of PUT and PATCH.
};

/// Sees each request before the router does, whatever its method. Called on many threads at once.
using Extension = std::function<std::optional<Reply>(const Request&)>;

/// Whether a server at `address` answers a request with this Host header. On loopback it must name
/// a loopback host. Otherwise any web site could read the answers through a visitor's browser, by
/// pointing its own name at 127.0.0.1 (DNS rebinding).
bool accepts_host(const options::Address& address, const std::string& host_header);

/// An HTTP server. Only GET and HEAD reach its router. It answers one request on each
/// connection. Destruction waits for no client.
class HttpServer {
 public:
  /// One more closes the oldest.
  static constexpr std::size_t kMaxConnections = 64;
  static constexpr std::size_t kMaxBodyBytes = std::size_t{64} * 1024;
  static constexpr std::chrono::seconds kTimeout{10};

  /// Throws Error if it cannot listen there. A client that is silent for `timeout` is dropped.
  HttpServer(const options::Address& address, Router router,
             std::chrono::milliseconds timeout = kTimeout, Extension extension = {});
  ~HttpServer();

  /// Numeric, with the port that it got.
  [[nodiscard]] const options::Address& address() const { return address_; }

 private:
  void bind(const options::Address& address);
  void set_handlers(Router router, Extension extension);
  void start();

  std::unique_ptr<httplib::Server> server_;
  int listener_ = -1;  ///< Owned by `server_`.
  options::Address address_;
  std::jthread thread_;
};

}  // namespace pulvinar::serve
