#include "serve/http.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <csignal>
#include <filesystem>

#include "core/error.h"
#include "serve/address.h"
#include "serve/client.h"

namespace pulvinar::serve {
namespace {

using test::connect_and_send;
using test::read_to_end;
using test::Socket;
using namespace std::chrono_literals;

/// More than the system will buffer for a client that does not read.
constexpr std::size_t kLargeBytes = std::size_t{16} << 20;
constexpr std::string_view kLargeRequest = "GET /large HTTP/1.1\r\n\r\n";
constexpr std::string_view kHalfRequest = "GET / HT";

class HttpServerTest : public testing::Test {
 protected:
  int start(std::chrono::milliseconds timeout = 10min, int port = 0) {
    const auto router = [](const std::string& path) {
      if (path == "/throw") throw Error("secret");
      return Reply{200, path == "/large" ? std::string(kLargeBytes, 'x') : "answer"};
    };
    return server.emplace(options::Address{.port = port}, router, timeout).address().port;
  }

  /// A client whose answer has begun to arrive, and that reads none of it.
  static Socket stalled_reader(int port) {
    Socket client = connect_and_send(port, kLargeRequest);
    char first = 0;
    EXPECT_EQ(recv(client.descriptor(), &first, 1, MSG_PEEK), 1);
    return client;
  }

  /// The server's listening socket, and its ends of the connections.
  static std::vector<int> sockets_on(int port) {
    std::vector<int> sockets;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
      const int descriptor = std::stoi(entry.path().filename());
      const auto address = local_address(descriptor);
      if (address && address->port == port) sockets.push_back(descriptor);
    }
    return sockets;
  }

  static void expect_in_use(const options::Address& address) {
    EXPECT_THAT([&] { HttpServer(address, nullptr); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("the port is in use")));
  }

  std::optional<HttpServer> server;
};

TEST_F(HttpServerTest, StuckClientsMakeWayForNewOnesAndHoldFewDescriptors) {
  const int port = start();
  std::vector<Socket> stuck;
  stuck.push_back(stalled_reader(port));
  while (stuck.size() < 3 * HttpServer::kMaxConnections) {
    stuck.push_back(connect_and_send(port, kHalfRequest));
  }
  EXPECT_EQ(test::get(port, "/").body, "answer");
  EXPECT_LT(read_to_end(stuck[0]).size(), kLargeBytes);
  EXPECT_EQ(read_to_end(stuck[1]), "");
  EXPECT_LE(sockets_on(port).size(), 2 * HttpServer::kMaxConnections + 1);
}

TEST_F(HttpServerTest, EndsWithoutWaitingForClients) {
  const int port = start();
  const Socket silent = connect_and_send(port, "");
  const Socket halfway = connect_and_send(port, kHalfRequest);
  const Socket not_reading = stalled_reader(port);
  server.reset();
  EXPECT_EQ(read_to_end(silent), "");
  EXPECT_EQ(read_to_end(halfway), "");
  EXPECT_LT(read_to_end(not_reading).size(), kLargeBytes);
  EXPECT_THAT(sockets_on(port), testing::IsEmpty());
}

TEST_F(HttpServerTest, DropsASilentClient) {
  const int port = start(20ms);
  EXPECT_EQ(read_to_end(connect_and_send(port, "")), "");
  EXPECT_EQ(read_to_end(connect_and_send(port, kHalfRequest)), "");
}

TEST_F(HttpServerTest, AnswersARequestThatComesInParts) {
  const int port = start();
  const Socket slow = connect_and_send(port, kHalfRequest);
  for (const std::string_view part : {"TP/1.1\r\n\r", "\n"}) {
    EXPECT_EQ(test::get(port, "/").status, 200);
    send(slow.descriptor(), part.data(), part.size(), MSG_NOSIGNAL);
  }
  EXPECT_THAT(read_to_end(slow), testing::EndsWith("answer"));
}

TEST_F(HttpServerTest, LimitsTheSizeOfARequest) {
  const int port = start();
  const auto headers = [](int count) {
    std::string lines;
    while (count-- > 0) lines += "Filler: " + std::string(1000, 'x') + "\r\n";
    return lines;
  };
  EXPECT_EQ(test::get(port, "/", headers(60)).status, 200);
  EXPECT_EQ(test::get(port, "/", headers(70)).status, 0);
  EXPECT_EQ(read_to_end(connect_and_send(port, std::string(100'000, 'x'))), "");
  EXPECT_EQ(test::get(port, "/", "Content-Length: 1000000000\r\n").body, "answer");
}

TEST_F(HttpServerTest, AFailedAnswerGivesNoDetails) {
  const int port = start();
  const test::Response failed = test::get(port, "/throw");
  EXPECT_EQ(failed.status, 500);
  EXPECT_THAT(failed.head + failed.body, testing::Not(testing::HasSubstr("secret")));
  EXPECT_EQ(test::get(port, "/large").body.size(), kLargeBytes);
}

TEST_F(HttpServerTest, NeitherRaisesNorIgnoresSigpipe) {
  const auto original = std::signal(SIGPIPE, SIG_DFL);  // One would now end this program.
  const int port = start();
  connect_and_send(port, kLargeRequest);  // Gone before the answer.
  stalled_reader(port);                   // Gone during it.
  const Socket not_reading = stalled_reader(port);
  server.reset();
  EXPECT_EQ(std::signal(SIGPIPE, original), SIG_DFL);
}

TEST_F(HttpServerTest, ItsSocketsCloseOnExec) {
  const int port = start();
  const Socket client = stalled_reader(port);
  const std::vector<int> sockets = sockets_on(port);
  EXPECT_GE(sockets.size(), 2);
  for (const int socket : sockets) EXPECT_EQ(fcntl(socket, F_GETFD), FD_CLOEXEC);
}

TEST_F(HttpServerTest, APortIsNotSharedButIsFreeAtOnceAfterwards) {
  const int port = start();
  EXPECT_EQ(test::get(port, "/").body, "answer");
  expect_in_use({.port = port});
  EXPECT_EQ(test::get(start(10min, port), "/").body, "answer");

  const HttpServer named({"localhost", 0}, nullptr);
  expect_in_use({"localhost", named.address().port});
}

TEST_F(HttpServerTest, APortIsNotSharedEvenIfItsOwnerAllowsIt) {
  const Socket owner(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  const sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  ASSERT_EQ(setsockopt(owner.descriptor(), SOL_SOCKET, SO_REUSEPORT, &on, sizeof on), 0);
  ASSERT_EQ(bind(owner.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            0);
  ASSERT_EQ(listen(owner.descriptor(), 1), 0);
  expect_in_use(local_address(owner.descriptor()).value());
}

TEST(Addresses, LoopbackIsKnownByItsSpelling) {
  for (const char* host : {"localhost", "LocalHost", "a.localhost", "127.0.0.1", "127.9.8.7", "::1",
                           "::ffff:127.0.0.1"}) {
    EXPECT_TRUE(is_loopback(host)) << host;
  }
  for (const char* host : {"", "0.0.0.0", "::", "192.0.2.1", "notlocalhost", "localhost.example",
                           "127.0.0.1.example"}) {
    EXPECT_FALSE(is_loopback(host)) << host;
  }
  EXPECT_EQ(to_string({"::1", 80}), "[::1]:80");
}

}  // namespace
}  // namespace pulvinar::serve
