#pragma once

#include <unistd.h>

#include <functional>
#include <string>
#include <string_view>
#include <utility>

/// A client for 127.0.0.1 that sends exactly what it is given, and may stall at any point.
namespace pulvinar::test {

/// Closes a socket at destruction.
class Socket {
 public:
  explicit Socket(int descriptor) : descriptor_(descriptor) {}
  Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  ~Socket() {
    if (descriptor_ >= 0) close(descriptor_);
  }

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

Socket connect_and_send(int port, std::string_view bytes);

/// All that arrives until the server hangs up. Throws if it keeps silent for half a minute.
std::string read_to_end(const Socket& socket);

struct Response {
  int status = 0;  ///< 0 if there was no answer.
  std::string head;
  std::string body;

  [[nodiscard]] std::string header(const std::string& name) const;
};

Response send_request(int port, std::string_view request);

/// Each of `headers` ends with CRLF.
Response get(int port, const std::string& path, const std::string& headers = "");

/// Asks until the response is `wanted`. Throws after half a minute.
Response get_until(int port, const std::string& path,
                   const std::function<bool(const Response&)>& wanted);

}  // namespace pulvinar::test
