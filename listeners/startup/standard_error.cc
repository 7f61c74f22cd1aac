#include "listeners/startup/standard_error.h"

#include <poll.h>
#include <signal.h>  // NOLINT(modernize-deprecated-headers): POSIX.
#include <sys/types.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <ctime>
#include <string>
#include <string_view>

#include "listeners/render/display_text.h"

namespace strata::reporting {
namespace {

// For a descriptor that the host has made non-blocking.
bool AwaitRoom() {
  constexpr int kPatienceMs = 2000;
  pollfd wanted = {.fd = STDERR_FILENO, .events = POLLOUT, .revents = 0};
  return poll(&wanted, 1, kPatienceMs) > 0;
}

// Returns the error that ended the writing, or 0.
int WriteAll(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
    if (written > 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
      continue;
    }
    const int error = written == 0 ? EIO : errno;
    if (error != EINTR && (error != EAGAIN || !AwaitRoom())) return error;
  }
  return 0;
}

}  // namespace

void WriteToStandardError(std::string_view text) {
  sigset_t broken_pipe;
  sigset_t previous;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &previous);
  if (WriteAll(text) == EPIPE) {
    // Takes the pending signal, which would arrive once unblocked.
    const timespec no_wait = {};
    sigtimedwait(&broken_pipe, nullptr, &no_wait);
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

void Say(std::string_view message) {
  WriteToStandardError("strata: " + Escaped(message) + "\n");
}

}  // namespace strata::reporting
