#pragma once

#include <optional>
#include <string>
#include <vector>

#include "options/settings.h"

namespace pulvinar::serve {

/// As in a URL: "127.0.0.1:8080", "[::1]:8080".
std::string to_string(const options::Address& address);

/// Whether `host` is "localhost", a name below it, or a loopback address. Nothing is looked up.
bool is_loopback(const std::string& host);

/// The numeric addresses of `host`, best first. Empty if it is unknown.
std::vector<std::string> resolve_host(const std::string& host);

/// The numeric address that a TCP socket is bound to. Empty for any other descriptor.
std::optional<options::Address> local_address(int descriptor);

}  // namespace pulvinar::serve
