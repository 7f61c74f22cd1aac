// What the tests on real processes share. The test's own process never records
// and starts no thread, so that it can always fork.

#ifndef STRATA_TEST_PROCESS_HARNESS_H_
#define STRATA_TEST_PROCESS_HARNESS_H_

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "strata/profiler.h"
#include "strata/strata.h"
#include "test/listeners/child_process.h"
#include "test/support/trace_files.h"

namespace strata::test {

inline constexpr size_t kSmallestRing = 64 << 10;

// A forked process that runs `body` and exits, with 1 if an expectation in it
// failed. SIGALRM ends one that hangs.
class Child {
 public:
  explicit Child(const std::function<void()>& body);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();  // Kills it, unless it has been waited for.

  pid_t pid() const { return pid_; }
  // The text is what it wrote to stderr. Call one of these, once.
  Outcome Wait();
  Outcome Kill();

 private:
  pid_t pid_ = -1;
  int errors_ = -1;
};

// Expects a process to have succeeded without a word.
void ExpectQuietSuccess(const Outcome& outcome);
// The same for a Child that runs `body`.
void RunInChild(const std::function<void()>& body);

// Lets one process wait for another. Make it before the fork.
class Baton {
 public:
  Baton();
  Baton(const Baton&) = delete;
  Baton& operator=(const Baton&) = delete;
  ~Baton();

  void Pass();
  // Takes one Pass(). The test fails if none comes.
  void Await();

 private:
  int counter_;
};

// A temporary folder, removed with all that its traces left elsewhere.
class Folder : public ScratchFolder {
 public:
  ~Folder();

  std::string trace() const { return path() / "run.strata"; }
  // Where a process records if it finds trace() taken.
  std::string TraceOf(pid_t process) const;
  // The whole paths, sorted.
  std::vector<std::string> Files() const;
};

// Starts the global profiler, and returns it.
Profiler& Start(Options options);
// Makes that many empty scopes.
void Record(Text name, int64_t calls);
// A whole recording of those scopes. Returns the file that it went to.
std::string RecordTrace(const std::string& path, Text name, int64_t calls);

// The tree of a trace that must have been closed, with nothing missing.
EventTree ReadWhole(const std::string& path);

// Less kClockSteppedBack, which depends on the machine.
std::vector<DiagnosticKind> Problems(const EventTree& tree);
// Each path with its finished calls, such as "step/layer 4".
std::vector<std::string> Counts(const Tree& tree);

[[noreturn]] void WaitForDeath();

}  // namespace strata::test

#endif  // STRATA_TEST_PROCESS_HARNESS_H_
