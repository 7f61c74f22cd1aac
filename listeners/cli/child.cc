#include "listeners/cli/child.h"

#include <fcntl.h>
#include <signal.h>  // NOLINT(modernize-deprecated-headers): POSIX.
#include <sys/prctl.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstddef>
#include <ctime>
#include <string>
#include <vector>

namespace strata::cli {
namespace {

constexpr int kExitCannotRun = 126;
constexpr int kExitNotFound = 127;
constexpr int kExitSignalBase = 128;

// Job control needs no help: it stops and continues the whole group.
sigset_t AwaitedSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGABRT,
                           SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH}) {
    sigaddset(&signals, signal);
  }
  for (int signal = SIGRTMIN; signal <= SIGRTMAX; ++signal) {
    sigaddset(&signals, signal);
  }
  return signals;
}

bool ShouldForward(const siginfo_t& info, pid_t child) {
  if (info.si_code != SI_KERNEL) return info.si_pid != child;
  // A terminal signals the whole group, but hangs up on the leader alone.
  if (info.si_signo == SIGHUP && getsid(0) == getpid()) return true;
  return info.si_signo == SIGALRM || getpgid(child) != getpgrp();
}

Ending Await(pid_t child, const sigset_t& signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info = {};
    if (sigwaitinfo(&signals, &info) > 0 && info.si_signo != SIGCHLD &&
        ShouldForward(info, child)) {
      kill(child, info.si_signo);
    }
  }
  if (WIFEXITED(status)) return {.status = WEXITSTATUS(status)};
  return {.signal = WTERMSIG(status),
          .status = kExitSignalBase + WTERMSIG(status)};
}

Ending FailedStart(int error) {
  return {.start_error = error,
          .status = error == ENOENT ? kExitNotFound : kExitCannotRun};
}

}  // namespace

Ending RunChild(std::vector<std::string> command) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) {
    arguments[i] = command[i].data();
  }
  // Carries the error of a failed exec, and closes on one that succeeds.
  std::array<int, 2> errors = {};
  if (pipe2(errors.data(), O_CLOEXEC) != 0) return FailedStart(errno);

  const sigset_t signals = AwaitedSignals();
  sigset_t inherited_mask;
  pthread_sigmask(SIG_BLOCK, &signals, &inherited_mask);
  // An ignored SIGCHLD would discard the status. posix_spawn() could not hand
  // that setting on, nor run a script that has no "#!".
  const auto inherited_action = signal(SIGCHLD, SIG_DFL);
  const pid_t child = fork();
  if (child == 0) {
    static_cast<void>(signal(SIGCHLD, inherited_action));
    pthread_sigmask(SIG_SETMASK, &inherited_mask, nullptr);
    execvp(arguments[0], arguments.data());
    const int error = errno;
    _exit(write(errors[1], &error, sizeof error) > 0 ? 0 : kExitCannotRun);
  }
  int error = child < 0 ? errno : 0;
  close(errors[1]);
  const bool failed = child < 0 || read(errors[0], &error, sizeof error) > 0;
  close(errors[0]);
  const Ending ending = child > 0 ? Await(child, signals) : Ending{};

  // What ended the child must not end the report too.
  const timespec no_wait = {};
  while (sigtimedwait(&signals, nullptr, &no_wait) > 0) {
  }
  pthread_sigmask(SIG_SETMASK, &inherited_mask, nullptr);
  return failed ? FailedStart(error) : ending;
}

void DieOf(int signal) {
  prctl(PR_SET_DUMPABLE, 0);
  static_cast<void>(::signal(signal, SIG_DFL));
  static_cast<void>(raise(signal));
}

}  // namespace strata::cli
