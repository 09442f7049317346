#include "serve/server.h"

#include <utility>

#include "core/log.h"
#include "serve/address.h"

namespace pulvinar::serve {

Server::Server(const options::Address& address, stream::Monitor& monitor, Extension extension)
    : routes_(monitor),
      http_(
          address, [this](const std::string& path) { return routes_.get(path); },
          HttpServer::kTimeout, std::move(extension)) {
  log::info("serving http://{}/", to_string(http_.address()));
  if (!is_loopback(http_.address().host)) {
    log::warning("the page has no password: whoever can reach this port can watch the streams");
  }
}

}  // namespace pulvinar::serve
