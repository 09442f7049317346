#include "serve/http.h"

#include <httplib.h>
#include <sys/socket.h>

#include <cerrno>
#include <csignal>
#include <future>
#include <system_error>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "serve/address.h"
#include "serve/connection_queue.h"

namespace pulvinar::serve {
namespace {

constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

std::string explain_bind_failure(int code) {
  switch (code) {
    case 0:
      return "the host is unknown; name an address of this machine";
    case EADDRINUSE:
      return "the port is in use; name another, or 0 for any free one";
    case EACCES:
      return "that port needs privileges; name one from 1024 up";
    case EADDRNOTAVAIL:
      return "this machine has no such address; name one of its own";
    default:
      return std::generic_category().message(code);
  }
}

/// The library's constructor ignores SIGPIPE for the whole process, so the handler is restored.
std::unique_ptr<httplib::Server> make_library_server() {
  struct sigaction handler {};
  sigaction(SIGPIPE, nullptr, &handler);
  auto server = std::make_unique<httplib::Server>();
  sigaction(SIGPIPE, &handler, nullptr);
  return server;
}

Reply reply_to(const httplib::Request& request, const options::Address& address,
               const Router& router) {
  // Browsers always send Host. Some health checkers do not.
  if (request.has_header("Host") && !accepts_host(address, request.get_header_value("Host"))) {
    return {403, "This server answers only to localhost and to loopback addresses.\n"};
  }
  if (request.method != "GET" && request.method != "HEAD") {
    return {405, "This server is read-only: use GET or HEAD.\n"};
  }
  try {
    return router(request.path);
  } catch (const std::exception& error) {  // The library would send the message to the client.
    log::debug("cannot answer a request: {}", error.what());
    return {500, "The server failed to answer.\n"};
  }
}

void fill_response(httplib::Response& response, const Reply& reply,
                   const httplib::Request& request) {
  response.status = reply.status;
  if (reply.status == 405) response.set_header("Allow", "GET, HEAD");
  if (reply.status == 503) response.set_header("Retry-After", "1");
  if (!reply.tag.empty()) {
    const std::string quoted = '"' + reply.tag + '"';
    response.set_header("ETag", quoted);
    if (request.get_header_value("If-None-Match") == quoted) response.status = 304;
  }
  if (response.status != 304) response.set_content(reply.body, reply.type);
}

/// Compression would take CPU time from the run. The library has no setting for it or for ranges.
void disable_compression_and_ranges(const httplib::Request& request) {
  auto& writable = const_cast<httplib::Request&>(request);
  writable.headers.erase("Accept-Encoding");
  writable.ranges.clear();
}

}  // namespace

bool accepts_host(const options::Address& address, const std::string& host_header) {
  const std::string host = host_header.starts_with('[')
                               ? host_header.substr(1, host_header.find(']') - 1)
                               : host_header.substr(0, host_header.find(':'));
  return !is_loopback(address.host) || is_loopback(host);
}

HttpServer::HttpServer(const options::Address& address, Router router,
                       std::chrono::milliseconds timeout) {
  bind(address);
  server_->set_keep_alive_max_count(1).set_read_timeout(timeout).set_write_timeout(timeout);
  set_handlers(std::move(router));
  start();
}

HttpServer::~HttpServer() {
  server_->stop();
}

/// Tries the host's addresses itself: given a name, the library would move on from one whose port
/// is in use, and two runs would then serve "localhost" on one port.
void HttpServer::bind(const options::Address& address) {
  int code = 0;
  for (const std::string& host : resolve_host(address.host)) {
    server_ = make_library_server();
    // In place of the library's SO_REUSEPORT, with which two runs could share a port.
    server_->set_socket_options([this](int socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
      listener_ = socket;
    });
    if (server_->bind_to_port(host, address.port)) {
      listen(listener_, SOMAXCONN);  // The library's backlog is 5.
      address_ = local_address(listener_).value();
      return;
    }
    code = errno;
    if (code == EADDRINUSE) break;
  }
  throw Error(
      fmt::format("cannot serve on {}: {}", to_string(address), explain_bind_failure(code)));
}

void HttpServer::set_handlers(Router router) {
  server_->set_default_headers({{"Cache-Control", "no-store"},
                                {"Content-Security-Policy", kContentPolicy},
                                {"Cross-Origin-Resource-Policy", "same-origin"},
                                {"X-Content-Type-Options", "nosniff"}});
  // This handler runs before a request's body is read, so none ever is.
  server_->set_pre_routing_handler(
      [this, router = std::move(router)](const httplib::Request& request,
                                         httplib::Response& response) {
        disable_compression_and_ranges(request);
        fill_response(response, reply_to(request, address_, router), request);
        return httplib::Server::HandlerResponse::Handled;
      });
}

/// Returns once the library is running, since until then it ignores `stop`.
void HttpServer::start() {
  const auto running = std::make_shared<std::promise<void>>();
  const std::future<void> started = running->get_future();
  server_->new_task_queue = [this, running] {
    running->set_value();
    return new ConnectionQueue(listener_, address_, kMaxConnections);
  };
  thread_ = std::jthread([this] {
    // The connections' threads inherit this mask. The library sends without MSG_NOSIGNAL, and any
    // other signal would interrupt its calls.
    sigset_t signals;
    sigfillset(&signals);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    if (!server_->listen_after_bind())
      log::warning("the status page stopped accepting connections");
  });
  started.wait();
}

}  // namespace pulvinar::serve
