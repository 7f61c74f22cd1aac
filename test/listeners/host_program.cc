// The program that the tests of STRATA run. Its argument picks a behaviour.

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include "strata/memory.h"
#include "strata/profiler.h"
#include "strata/report.h"
#include "strata/strata.h"

namespace {

struct Lifelong {
  Lifelong() noexcept { STRATA_SCOPE("before_main"); }
  ~Lifelong() { STRATA_SCOPE("after_main"); }
} const lifelong;

void Train() {
  for (int i = 0; i < 4; ++i) {
    STRATA_STEP("train");
    STRATA_SCOPE("layer");
    STRATA_OP_SCOPE("gemm");
    if (strata::IsChosen("extra")) STRATA_MARK("chosen");
  }
}

// NOLINTBEGIN(concurrency-mt-unsafe): exit() is what these are here to call.
void Fork() {
  const pid_t child = fork();
  if (child == 0) {
    Train();
    std::exit(0);
  }
  waitpid(child, nullptr, 0);
}

[[noreturn]] void ExitInAScope() {
  STRATA_SCOPE("leaving");
  std::exit(3);
}
// NOLINTEND(concurrency-mt-unsafe)

void Announce(const char* line) { std::cout << line << '\n' << std::flush; }

void Crash() {
  STRATA_SCOPE("request");
  STRATA_SCOPE("doomed");
  static_cast<void>(raise(SIGKILL));
}

// Each step keeps 1 MiB more, and the seventh is killed if `killed`.
void Grow(bool killed) {
  const strata::MemoryPool heap("heap");
  {
    STRATA_SCOPE("load");
    STRATA_ALLOC(heap, 1, 2 << 20, "weights");
  }
  STRATA_ANNOTATE(heap, "loaded");
  for (int i = 1; i <= 7; ++i) {
    STRATA_STEP("decode");
    {
      STRATA_SCOPE("attention", strata::MemoryTracker{heap});
      STRATA_ALLOC(heap, 100 + i, 1 << 20, "kv cache");
    }
    STRATA_SCOPE("sample", strata::MemoryTracker{heap});
    STRATA_ALLOC(heap, 2, 512 << 10, "=logits\x1b[2J");
    if (killed && i == 7) static_cast<void>(raise(SIGKILL));
    STRATA_FREE(heap, 2);
  }
}

[[noreturn]] void Serve() {
  STRATA_SCOPE("waiting");
  Announce("ready");
  while (true) pause();
}

// Prints each SIGINT until a SIGTERM. The parent is held until the first is
// taken, so that a second from it could not merge with that one.
void CountInterrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  kill(getppid(), SIGSTOP);
  Announce("ready");
  while (sigwaitinfo(&signals, nullptr) == SIGINT) {
    kill(getppid(), SIGCONT);
    Announce("interrupted");
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  strata::Profiler& profiler = strata::Profiler::Global();
  if (mode == "print" && !profiler.Start().ok()) return 1;
  Train();
  if (mode == "print") std::cout << profiler.Snapshot();
  if (mode == "fork") Fork();
  if (mode == "exit") ExitInAScope();
  if (mode == "close") close(STDERR_FILENO);
  if (mode == "reuse") fcntl(STDOUT_FILENO, F_DUPFD, STDERR_FILENO);
  if (mode == "serve") Serve();
  if (mode == "crash") Crash();
  if (mode == "grow" || mode == "outgrow") Grow(mode == "outgrow");
  if (mode == "count") CountInterrupts();
  std::puts(profiler.running() ? "recording" : "inert");
  return 0;
}
