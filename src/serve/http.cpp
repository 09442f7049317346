#include "serve/http.h"

#include <httplib.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <future>
#include <system_error>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "core/parse.h"
#include "serve/address.h"
#include "serve/connection_queue.h"

namespace pulvinar::serve {
namespace {

constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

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

bool has_body(const httplib::Request& request) {
  return request.method == "PUT" || request.method == "PATCH";
}

/// The library limits no body that comes in chunks or compressed.
bool is_body_bounded(const httplib::Request& request) {
  return number_within<int>(request.get_header_value("Content-Length"),
                            {0, HttpServer::kMaxBodyBytes}) &&
         !request.has_header("Transfer-Encoding") && !request.has_header("Content-Encoding");
}

Reply reply_to(const httplib::Request& request, const options::Address& address,
               const Router& router, const Extension& extension) try {
  // Browsers always send Host. Some health checkers do not.
  if (request.has_header("Host") && !accepts_host(address, request.get_header_value("Host"))) {
    return {403, "This server answers only to localhost and to loopback addresses.\n"};
  }
  if (extension && has_body(request) && !is_body_bounded(request)) {
    return {413, "Send at most 64 KiB, uncompressed, with a Content-Length.\n"};
  }
  const auto extended = !extension
                            ? std::nullopt
                            : extension({.method = request.method,
                                         .path = request.path,
                                         .query = {request.params.begin(), request.params.end()},
                                         .authorization = request.get_header_value("Authorization"),
                                         .has_origin = request.has_header("Origin"),
                                         .body = request.body});
  if (extended) return *extended;
  if (request.method != "GET" && request.method != "HEAD") {
    return {405, "This server is read-only: use GET or HEAD.\n"};
  }
  return router(request.path);
} catch (const std::exception& error) {  // The library would send the message to the client.
  log::debug("cannot answer a request: {}", error.what());
  return {500, "The server failed to answer.\n"};
}

/// Players seek by ranges. The library's own support trusts a range to lie within the file.
void send_file(httplib::Response& response, const Reply& reply, const httplib::Ranges& ranges) {
  const auto file = std::make_shared<std::ifstream>(reply.file, std::ios::binary | std::ios::ate);
  const std::int64_t size = file->tellg();
  std::int64_t begin = 0;
  std::int64_t end = size;
  if (ranges.size() == 1) {
    const auto [first, last] = ranges.front();  // -1 where it is left out.
    begin = first < 0 ? std::max<std::int64_t>(size - last, 0) : first;
    if (first >= 0 && last >= 0) end = std::min<std::int64_t>(last, size - 1) + 1;
  }
  if (begin >= end) {
    response.status = size > 0 ? 416 : 404;
    return;
  }
  response.set_header("Accept-Ranges", "bytes");
  if (ranges.size() == 1) {
    response.status = 206;
    response.set_header("Content-Range", fmt::format("bytes {}-{}/{}", begin, end - 1, size));
  }
  const auto send = [=](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
    std::string block(std::min<std::size_t>(length, 1 << 16), '\0');
    file->seekg(begin + static_cast<std::int64_t>(offset)).read(block.data(), std::ssize(block));
    return file->good() && sink.write(block.data(), block.size());
  };
  response.set_content_provider(end - begin, reply.type, send);
}

void fill_response(httplib::Response& response, const Reply& reply,
                   const httplib::Request& request) {
  // Compression would take CPU time from the run. The library has no setting for it or for ranges.
  auto& writable = const_cast<httplib::Request&>(request);
  writable.headers.erase("Accept-Encoding");
  const httplib::Ranges ranges = std::exchange(writable.ranges, {});

  response.status = reply.status;
  if (reply.status == 401) response.set_header("WWW-Authenticate", "Bearer");
  if (reply.status == 405) response.set_header("Allow", "GET, HEAD");
  if (reply.status == 503) response.set_header("Retry-After", "1");
  if (!reply.tag.empty()) {
    const std::string quoted = '"' + reply.tag + '"';
    response.set_header("ETag", quoted);
    if (request.get_header_value("If-None-Match") == quoted) response.status = 304;
  }
  if (response.status == 304) return;
  if (!reply.file.empty()) return send_file(response, reply, ranges);
  response.set_content(reply.body, reply.type);
}

}  // namespace

bool accepts_host(const options::Address& address, const std::string& host_header) {
  const std::string host = host_header.starts_with('[')
                               ? host_header.substr(1, host_header.find(']') - 1)
                               : host_header.substr(0, host_header.find(':'));
  return !is_loopback(address.host) || is_loopback(host);
}

HttpServer::HttpServer(const options::Address& address, Router router,
                       std::chrono::milliseconds timeout, Extension extension) {
  bind(address);
  server_->set_keep_alive_max_count(1).set_read_timeout(timeout).set_write_timeout(timeout);
  set_handlers(std::move(router), std::move(extension));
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

void HttpServer::set_handlers(Router router, Extension extension) {
  server_->set_default_headers({{"Cache-Control", "no-store"},
                                {"Content-Security-Policy", kContentPolicy},
                                {"Cross-Origin-Resource-Policy", "same-origin"},
                                {"X-Content-Type-Options", "nosniff"}});
  const bool takes_bodies = extension != nullptr;
  const auto answer = [this, router = std::move(router), extension = std::move(extension)](
                          const httplib::Request& request, httplib::Response& response) {
    fill_response(response, reply_to(request, address_, router, extension), request);
  };
  server_->Put(".*", answer).Patch(".*", answer);
  // This handler runs before a request's body is read.
  server_->set_pre_routing_handler(
      [=](const httplib::Request& request, httplib::Response& response) {
        if (takes_bodies && has_body(request) && is_body_bounded(request)) {
          // curl calls any body a form, which the library would parse.
          const_cast<httplib::Request&>(request).headers.erase("Content-Type");
          return httplib::Server::HandlerResponse::Unhandled;
        }
        answer(request, response);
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
