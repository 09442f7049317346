#pragma once

#include "serve/http.h"
#include "serve/routes.h"

namespace pulvinar::serve {

/// Serves a run's page, metrics and health for as long as it lives. Destruction waits for no
/// client.
class Server {
 public:
  /// Logs where it is. Throws Error if it cannot listen at `address`.
  Server(const options::Address& address, stream::Monitor& monitor, Extension extension = {});

  [[nodiscard]] int port() const { return http_.address().port; }

 private:
  Routes routes_;
  HttpServer http_;
};

}  // namespace pulvinar::serve
