#pragma once

#include <string>

#include "serve/http.h"
#include "serve/previews.h"
#include "serve/snapshot.h"

namespace pulvinar::serve {

/// Maps each path to its reply. Thread safe, and no reply waits for the run.
class Routes {
 public:
  explicit Routes(stream::Monitor& monitor) : monitor_(monitor), previews_(monitor) {}

  Reply get(const std::string& path);

 private:
  Reply preview(const std::string& path);

  stream::Monitor& monitor_;
  Start start_;
  Previews previews_;
};

}  // namespace pulvinar::serve
