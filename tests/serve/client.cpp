#include "serve/client.h"

#include <arpa/inet.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <stdexcept>

namespace pulvinar::test {

using namespace std::chrono_literals;

Socket connect_and_send(int port, std::string_view bytes) {
  Socket client(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval limit{30, 0};
  setsockopt(client.descriptor(), SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  if (connect(client.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address)) {
    throw std::runtime_error("cannot connect");
  }
  send(client.descriptor(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  return client;
}

std::string read_to_end(const Socket& socket) {
  std::string bytes;
  std::array<char, 4096> block{};
  ssize_t count = 0;
  while ((count = recv(socket.descriptor(), block.data(), block.size(), 0)) > 0) {
    bytes.append(block.data(), count);
  }
  if (count < 0 && errno == EAGAIN) throw std::runtime_error("the server keeps silent");
  return bytes;
}

std::string Response::header(const std::string& name) const {
  const std::string label = "\r\n" + name + ": ";
  const std::size_t found = head.find(label);
  if (found == std::string::npos) return "";
  const std::size_t start = found + label.size();
  return head.substr(start, head.find('\r', start) - start);
}

Response send_request(int port, std::string_view request) {
  const std::string bytes = read_to_end(connect_and_send(port, request));
  const std::size_t gap = bytes.find("\r\n\r\n");
  if (gap == std::string::npos) return {};
  return {std::stoi(bytes.substr(bytes.find(' '))), bytes.substr(0, gap), bytes.substr(gap + 4)};
}

Response get(int port, const std::string& path, const std::string& headers) {
  return send_request(port, "GET " + path + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n");
}

Response get_until(int port, const std::string& path,
                   const std::function<bool(const Response&)>& wanted) {
  const auto deadline = std::chrono::steady_clock::now() + 30s;
  for (;; std::this_thread::sleep_for(10ms)) {
    Response response = get(port, path);
    if (wanted(response)) return response;
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error(path + " still gives " + response.head + "\n" + response.body);
    }
  }
}

}  // namespace pulvinar::test
