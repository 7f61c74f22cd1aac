#include "test/process/harness.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/profiler.h"
#include "strata/strata.h"
#include "strata/trace.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

// Below CTest's limit, so that the test can say what hung.
constexpr int kHangSeconds = 100;

// An exception must not unwind into the child's copy of the test runner.
[[noreturn]] void BeTheChild(const std::function<void()>& body) noexcept {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  alarm(kHangSeconds);
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  const testing::TestResult& result =
      *testing::UnitTest::GetInstance()->current_test_info()->result();
  const int inherited = result.total_part_count();
  body();
  std::fflush(stdout);
  _exit(result.total_part_count() > inherited ? 1 : 0);
}

}  // namespace

Child::Child(const std::function<void()>& body) {
  std::array<int, 2> ends = {};
  EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  std::fflush(stdout);
  pid_ = fork();
  EXPECT_NE(pid_, -1);
  if (pid_ == 0) dup2(ends[1], STDERR_FILENO);
  close(ends[1]);
  if (pid_ == 0) BeTheChild(body);
  errors_ = ends[0];
}

Child::~Child() {
  if (errors_ != -1) Kill();
}

Outcome Child::Kill() {
  if (pid_ > 0) kill(pid_, SIGKILL);
  return Wait();
}

Outcome Child::Wait() {
  Outcome outcome;
  std::array<char, 4096> buffer = {};
  ssize_t size = 0;
  while ((size = read(errors_, buffer.data(), buffer.size())) > 0) {
    outcome.text.append(buffer.data(), static_cast<size_t>(size));
  }
  close(std::exchange(errors_, -1));
  if (int status = 0; pid_ > 0 && waitpid(pid_, &status, 0) == pid_) {
    outcome.status =
        WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return outcome;
}

void ExpectQuietSuccess(const Outcome& outcome) {
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.text, "");
}

void RunInChild(const std::function<void()>& body) {
  ExpectQuietSuccess(Child(body).Wait());
}

Baton::Baton() : counter_(eventfd(0, EFD_CLOEXEC | EFD_SEMAPHORE)) {}

Baton::~Baton() { close(counter_); }

void Baton::Pass() { EXPECT_EQ(eventfd_write(counter_, 1), 0); }

void Baton::Await() {
  pollfd ready = {.fd = counter_, .events = POLLIN, .revents = 0};
  ASSERT_EQ(poll(&ready, 1, kHangSeconds * 1000), 1);
  eventfd_t taken = 0;
  EXPECT_EQ(eventfd_read(counter_, &taken), 0);
}

Folder::~Folder() {
  // On some file systems the rings of a dead program are not beside its trace.
  for (const std::string& file : Files()) {
    if (file.ends_with(".strata") && std::filesystem::is_regular_file(file)) {
      static_cast<void>(SealTrace(file));
    }
  }
}

std::string Folder::TraceOf(pid_t process) const {
  return path() / ("run." + std::to_string(process) + ".strata");
}

std::vector<std::string> Folder::Files() const {
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path())) {
    files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Profiler& Start(Options options) {
  const Status status = Profiler::Global().Start(std::move(options));
  EXPECT_TRUE(status.ok()) << status;
  return Profiler::Global();
}

void Record(Text name, int64_t calls) {
  for (int64_t i = 0; i < calls; ++i) {
    STRATA_SCOPE(name);
  }
}

std::string RecordTrace(const std::string& path, Text name, int64_t calls) {
  Profiler& profiler = Start({.trace_path = path});
  Record(name, calls);
  profiler.Stop();
  return profiler.trace_path();
}

EventTree ReadWhole(const std::string& path) {
  EventTree tree = Read(path);
  EXPECT_THAT(Problems(tree), testing::IsEmpty())
      << path << ": " << testing::PrintToString(Messages(tree));
  return tree;
}

std::vector<DiagnosticKind> Problems(const EventTree& tree) {
  std::vector<DiagnosticKind> kinds;
  for (const Diagnostic& diagnostic : tree.diagnostics) {
    if (diagnostic.kind != DiagnosticKind::kClockSteppedBack) {
      kinds.push_back(diagnostic.kind);
    }
  }
  return kinds;
}

std::vector<std::string> Counts(const Tree& tree) {
  std::vector<std::string> counts = Paths(tree);
  for (size_t i = 0; i < counts.size(); ++i) {
    counts[i].append(" ").append(
        std::to_string(tree.nodes[i + 1].figures.count));
  }
  return counts;
}

void WaitForDeath() {
  while (true) pause();
}

}  // namespace strata::test
