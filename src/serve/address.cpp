#include "serve/address.h"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <netdb.h>
#include <sys/socket.h>

#include <array>
#include <memory>

#include "core/text.h"

namespace pulvinar::serve {
namespace {

std::optional<options::Address> numeric_address(const sockaddr* address, socklen_t length) {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (getnameinfo(address, length, host.data(), host.size(), port.data(), port.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return std::nullopt;
  }
  return options::Address{host.data(), std::stoi(port.data())};
}

}  // namespace

std::string to_string(const options::Address& address) {
  const bool is_v6 = address.host.find(':') != std::string::npos;
  return fmt::format("{}:{}", is_v6 ? "[" + address.host + "]" : address.host, address.port);
}

bool is_loopback(const std::string& host) {
  if (in_addr v4{}; inet_pton(AF_INET, host.c_str(), &v4) == 1) {
    return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  if (in6_addr v6{}; inet_pton(AF_INET6, host.c_str(), &v6) == 1) {
    return IN6_IS_ADDR_LOOPBACK(&v6) ||
           (IN6_IS_ADDR_V4MAPPED(&v6) && v6.s6_addr[12] == IN_LOOPBACKNET);
  }
  const std::string name = lower_case(host);
  return name == "localhost" || name.ends_with(".localhost");
}

std::vector<std::string> resolve_host(const std::string& host) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) return {};
  const std::shared_ptr<addrinfo> owner(found, freeaddrinfo);
  std::vector<std::string> hosts;
  for (; found != nullptr; found = found->ai_next) {
    if (const auto address = numeric_address(found->ai_addr, found->ai_addrlen)) {
      hosts.push_back(address->host);
    }
  }
  return hosts;
}

std::optional<options::Address> local_address(int descriptor) {
  int type = 0;
  socklen_t type_length = sizeof type;
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t length = sizeof storage;
  if (getsockopt(descriptor, SOL_SOCKET, SO_TYPE, &type, &type_length) != 0 ||
      type != SOCK_STREAM || getsockname(descriptor, address, &length) != 0 ||
      (storage.ss_family != AF_INET && storage.ss_family != AF_INET6)) {
    return std::nullopt;
  }
  return numeric_address(address, length);
}

}  // namespace pulvinar::serve
