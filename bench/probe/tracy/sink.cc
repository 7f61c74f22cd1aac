#include "bench/probe/tracy/sink.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <chrono>
#include <common/TracyProtocol.hpp>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

#include "bench/probe/fail.h"

namespace strata::bench {
namespace {

// The client's first choice, which is free in a new namespace.
constexpr std::uint16_t kPort = 8086;
// How long the client's thread sleeps when it has nothing to do.
constexpr std::chrono::milliseconds kIdlePeriod(10);

// The client listens only once it has calibrated its clock.
int Connect() {
  sockaddr_in address = {};
  address.sin_family = AF_INET;
  address.sin_port = htons(kPort);
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  for (int attempt = 0; attempt < 3000; ++attempt) {
    const int connection = socket(AF_INET, SOCK_STREAM, 0);
    if (connection < 0) break;
    if (connect(connection, reinterpret_cast<const sockaddr*>(&address),
                sizeof address) == 0) {
      return connection;
    }
    close(connection);
    std::this_thread::sleep_for(kIdlePeriod);
  }
  Fail("could not connect to Tracy's client");
}

bool Send(int connection, const void* data, std::size_t size) {
  return send(connection, data, size, MSG_NOSIGNAL) ==
         static_cast<ssize_t>(size);
}

bool ShakeHands(int connection) {
  const std::uint32_t version = tracy::ProtocolVersion;
  tracy::HandshakeStatus status = tracy::HandshakePending;
  return Send(connection, tracy::HandshakeShibboleth,
              tracy::HandshakeShibbolethSize) &&
         Send(connection, &version, sizeof version) &&
         recv(connection, &status, sizeof status, 0) == sizeof status &&
         status == tracy::HandshakeWelcome;
}

}  // namespace

TracySink::TracySink() : socket_(Connect()) {
  if (!ShakeHands(socket_)) Fail("Tracy's client refused the handshake");
  reader_ = std::thread(&TracySink::Discard, this);
}

TracySink::~TracySink() {
  shutdown(socket_, SHUT_RDWR);
  reader_.join();
  close(socket_);
}

void TracySink::AwaitSilence() const {
  for (std::int64_t before = -1; before != bytes_;) {
    before = bytes_;
    std::this_thread::sleep_for(3 * kIdlePeriod);
  }
}

void TracySink::Discard() {
  std::vector<char> buffer(tracy::LZ4Size);
  for (;;) {
    const ssize_t size = recv(socket_, buffer.data(), buffer.size(), 0);
    if (size <= 0) break;
    bytes_ += size;
  }
  connected_ = false;
}

}  // namespace strata::bench
