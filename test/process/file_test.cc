// Which file a process records to, and what happens when it cannot write it.

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <random>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/profiler.h"
#include "strata/strata.h"
#include "test/process/harness.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

namespace fs = std::filesystem;

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::MatchesRegex;
using testing::Not;
using testing::UnorderedElementsAre;

std::string Contents(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  return bytes.str();
}

// Asks for all that takes space: rings, names, and over 1 MiB of values that do
// not compress. Returns the number of scopes.
int64_t RecordBulk() {
  constexpr int kThreads = 4;
  constexpr int kNames = 500;
  constexpr int kCalls = 100;
  std::array<std::jthread, kThreads> threads;
  for (int thread = 0; thread < kThreads; ++thread) {
    threads[thread] = std::jthread([thread] {
      std::mt19937_64 random(thread);
      for (int i = 0; i < kNames; ++i) {
        const Name name(std::string(100, 'n') + std::to_string(random()));
        for (int call = 0; call < kCalls; ++call) {
          STRATA_SCOPE(name, Op{.flops = random()});
        }
      }
    });
  }
  return int64_t{kThreads} * kNames * kCalls;
}

constexpr int64_t kEarlyCalls = 1000;

// Records in a child, which calls `before` ahead of Start() and `during` after
// the first scopes. One of them is to make the trace fail, for `cause`.
void ExpectTheTreeAndOneMessage(
    const std::string& path, const std::string& cause,
    const std::function<void()>& before,
    const std::function<void()>& during = [] {},
    const std::function<void()>& after = [] {}) {
  Child child([&] {
    before();
    if (testing::Test::HasFatalFailure()) return;
    Profiler& profiler =
        Start({.trace_path = path, .stall_limit = std::chrono::hours(1)});
    Record("early", kEarlyCalls);
    profiler.Flush();
    during();
    const int64_t calls = kEarlyCalls + RecordBulk();
    profiler.Stop();

    const EventTree tree = profiler.Snapshot();
    EXPECT_EQ(tree.summary.calls, calls);
    EXPECT_THAT(Problems(tree), ElementsAre(DiagnosticKind::kTraceNotWritten));
    after();
  });
  const Outcome outcome = child.Wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.text, AllOf(MatchesRegex("strata: [^\n]*\n"),
                                  HasSubstr(path), HasSubstr(cause)));
}

// A trace that could not be finished must not pass for a whole one.
void ExpectReadableButIncomplete(const std::string& path) {
  EXPECT_THAT(Problems(Read(path)), Not(IsEmpty()));
}

bool WriteTo(const char* path, const std::string& text) {
  return !(std::ofstream(path) << text << std::flush).fail();
}

// As root, or else in a user namespace.
bool EnterMountNamespace() {
  const std::string user = "0 " + std::to_string(geteuid()) + " 1";
  const std::string group = "0 " + std::to_string(getegid()) + " 1";
  const bool entered =
      unshare(CLONE_NEWNS) == 0 || (unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0 &&
                                    WriteTo("/proc/self/setgroups", "deny") &&
                                    WriteTo("/proc/self/uid_map", user) &&
                                    WriteTo("/proc/self/gid_map", group));
  return entered &&
         mount("none", "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

class FullDiskTest : public testing::Test {
 protected:
  void SetUp() override {
    if (Child([this] { _exit(Mount() ? 0 : 1); }).Wait().status != 0) {
      GTEST_SKIP() << "mounting a private tmpfs is not allowed here";
    }
  }

  // Puts a small disk on the folder, for this process alone.
  bool Mount() const {
    return EnterMountNamespace() &&
           mount("none", folder_.path().c_str(), "tmpfs", 0, "size=16m") == 0;
  }

  void FillAllBut(uintmax_t bytes) const {
    const uintmax_t available = fs::space(folder_.path()).available;
    ASSERT_GT(available, bytes);
    const int file = creat((folder_.path() / "filler").c_str(), 0600);
    EXPECT_EQ(posix_fallocate(file, 0, static_cast<off_t>(available - bytes)),
              0);
    close(file);
  }

  const Folder folder_;
};

TEST_F(FullDiskTest, AtTheStartCostsOnlyTheTrace) {
  // Each amount runs out at another point.
  for (const uintmax_t kibibytes : {0, 4, 16, 64, 256, 1024}) {
    SCOPED_TRACE(std::to_string(kibibytes) + " KiB free");
    ExpectTheTreeAndOneMessage(folder_.trace(), "No space left", [&] {
      ASSERT_TRUE(Mount());
      FillAllBut(kibibytes << 10);
    });
  }
}

TEST_F(FullDiskTest, InTheMiddleCostsOnlyTheRestOfTheTrace) {
  ExpectTheTreeAndOneMessage(
      folder_.trace(), "No space left", [&] { ASSERT_TRUE(Mount()); },
      [&] { FillAllBut(0); },
      [&] { ExpectReadableButIncomplete(folder_.trace()); });
}

// Passing it raises SIGXFSZ, which kills by default.
void LimitFileSize(rlim_t bytes) {
  const rlimit limit = {bytes, bytes};
  ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

TEST(FileSizeLimitTest, AtTheStartCostsOnlyTheTrace) {
  for (const rlim_t kibibytes : {0, 4, 1024}) {
    SCOPED_TRACE(std::to_string(kibibytes) + " KiB allowed");
    const Folder folder;
    ExpectTheTreeAndOneMessage(folder.trace(), "File too large",
                               [&] { LimitFileSize(kibibytes << 10); });
  }
}

TEST(FileSizeLimitTest, InTheMiddleCostsOnlyTheRestOfTheTrace) {
  const Folder folder;
  ExpectTheTreeAndOneMessage(
      folder.trace(), "File too large", [] {}, [] { LimitFileSize(64 << 10); });
  ExpectReadableButIncomplete(folder.trace());
}

TEST(UnwritablePathTest, AMissingFolderCostsOnlyTheTrace) {
  const Folder folder;
  ExpectTheTreeAndOneMessage(
      folder.path() / "missing/run.strata", "No such file", [] {}, [] {},
      [] { EXPECT_EQ(Profiler::Global().trace_path(), ""); });
  EXPECT_THAT(folder.Files(), IsEmpty());
}

TEST(UnwritablePathTest, AFileInPlaceOfTheFolderCostsOnlyTheTrace) {
  const Folder folder;
  std::ofstream(folder.path() / "file") << "text";
  ExpectTheTreeAndOneMessage(folder.path() / "file/run.strata",
                             "Not a directory", [] {});
}

// Expects a recording to leave whatever is at the folder's trace() alone.
void ExpectAnotherName(const Folder& folder) {
  Child child([&] {
    EXPECT_EQ(RecordTrace(folder.trace(), "new", 2), folder.TraceOf(getpid()));
  });
  EXPECT_EQ(child.Wait().status, 0);
  EXPECT_THAT(Counts(ReadWhole(folder.TraceOf(child.pid()))),
              ElementsAre("new 2"));
}

TEST(TakenPathTest, AnEarlierTraceKeepsItsBytes) {
  const Folder folder;
  RunInChild([&] { RecordTrace(folder.trace(), "old", 1); });
  const std::string bytes = Contents(folder.trace());

  ExpectAnotherName(folder);
  EXPECT_EQ(Contents(folder.trace()), bytes);
}

TEST(TakenPathTest, TheTraceOfACrashKeepsItsLastEvents) {
  const Folder folder;
  RunInChild([&] {
    Start({.trace_path = folder.trace()});
    Record("old", 1);
  });

  ExpectAnotherName(folder);
  EXPECT_THAT(Counts(Read(folder.trace())), ElementsAre("old 1"));
}

TEST(TakenPathTest, ALinkIsNotFollowed) {
  const Folder folder;
  fs::create_symlink("target", folder.trace());

  ExpectAnotherName(folder);
  EXPECT_FALSE(fs::exists(folder.path() / "target"));
}

TEST(UnwritablePathTest, APipeWithNoReaderIsRefusedAndDoesNotHang) {
  const Folder folder;
  ASSERT_EQ(mkfifo(folder.trace().c_str(), 0600), 0);

  ExpectTheTreeAndOneMessage(folder.trace(), "not a regular file", [] {});
  EXPECT_THAT(folder.Files(), ElementsAre(folder.trace()));
}

TEST(TakenPathTest, AFileWithTheNameOfTheRingsKeepsItsBytes) {
  const Folder folder;
  const std::string rings = folder.trace() + ".rings";
  std::ofstream(rings) << "precious";

  Child child([&] {
    EXPECT_THAT(Counts(ReadWhole(RecordTrace(folder.trace(), "new", 2))),
                ElementsAre("new 2"));
  });
  EXPECT_EQ(child.Wait().status, 0);
  EXPECT_EQ(Contents(rings), "precious");
}

TEST(TakenPathTest, ProcessesThatStartAtOnceEachGetAFile) {
  constexpr int kRanks = 8;
  const Folder folder;
  Baton start;
  std::deque<Child> ranks;
  for (int rank = 0; rank < kRanks; ++rank) {
    ranks.emplace_back([&] {
      start.Await();
      RecordTrace(folder.trace(), std::to_string(getpid()), 1000);
    });
  }
  for (int rank = 0; rank < kRanks; ++rank) start.Pass();
  for (Child& rank : ranks) EXPECT_EQ(rank.Wait().status, 0);

  EXPECT_EQ(folder.Files().size(), kRanks);
  for (const Child& rank : ranks) {
    const std::string own = folder.TraceOf(rank.pid());
    EXPECT_THAT(Counts(ReadWhole(fs::exists(own) ? own : folder.trace())),
                ElementsAre(std::to_string(rank.pid()) + " 1000"));
  }
}

TEST(TraceFileTest, IsPrivateToItsOwnerWhateverTheUmask) {
  const Folder folder;
  RunInChild([&] {
    umask(0);
    Start({.trace_path = folder.trace()});
    Record("leaf", 1);
  });

  ASSERT_THAT(folder.Files(), Contains(folder.trace()));
  for (const std::string& file : folder.Files()) {
    EXPECT_EQ(fs::status(file).permissions(),
              fs::perms::owner_read | fs::perms::owner_write)
        << file;
  }
}

TEST(TraceFileTest, StaysWhereItBeganWhenTheHostChangesFolder) {
  const Folder first;
  const Folder second;
  RunInChild([&] {
    fs::current_path(first.path());
    Profiler& profiler = Start(
        {.trace_path = "run.strata", .stall_limit = std::chrono::hours(1)});
    fs::current_path(second.path());
    const int64_t calls = RecordBulk();
    profiler.Stop();
    EXPECT_EQ(ReadWhole(first.trace()).summary.calls, calls);
  });

  EXPECT_THAT(first.Files(), ElementsAre(first.trace()));
  EXPECT_THAT(second.Files(), IsEmpty());
}

TEST(DescriptorTest, AHostThatClosesThemAllGetsNoneOfOurBytesInItsOwn) {
  constexpr int kLimit = 128;
  const Folder folder;
  const std::string own = folder.path() / "own";
  Child child([&] {
    // So that the host can take every number that the profiler might have had.
    const rlimit limit = {kLimit, 2 * kLimit};
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &limit), 0);
    Profiler& profiler = Start(
        {.trace_path = folder.trace(), .stall_limit = std::chrono::hours(1)});
    Record("early", kEarlyCalls);
    profiler.Flush();

    for (int file = 3; file < kLimit; ++file) close(file);
    const int first = open(own.c_str(), O_RDWR | O_CREAT, 0600);
    for (int file = 3; file < kLimit; ++file) dup2(first, file);
    const rlimit raised = {2 * kLimit, 2 * kLimit};
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &raised), 0);
    const int64_t calls = kEarlyCalls + RecordBulk();
    profiler.Stop();

    for (int file = 3; file < kLimit; ++file) {
      EXPECT_NE(fcntl(file, F_GETFD), -1) << file << " was closed";
    }
    const EventTree tree = profiler.Snapshot();
    EXPECT_EQ(tree.summary.calls, calls);
    // The trace may be given up, but not in silence.
    if (tree.CountOf(DiagnosticKind::kTraceNotWritten) == 0) {
      EXPECT_EQ(ReadWhole(folder.trace()).summary.calls, calls);
    }
  });
  const Outcome outcome = child.Wait();

  EXPECT_EQ(outcome.status, 0) << outcome.text;
  EXPECT_EQ(fs::file_size(own), 0);
}

TEST(DescriptorTest, WhatAHostPrintsToAClosedStreamStaysOutOfTheTrace) {
  const Folder folder;
  RunInChild([&] {
    constexpr std::array kStreams = {STDIN_FILENO, STDOUT_FILENO,
                                     STDERR_FILENO};
    for (const int stream : kStreams) close(stream);
    Profiler& profiler = Start({.trace_path = folder.trace()});
    Record("before", 1);
    profiler.Flush();
    const std::string noise(4096, 'x');
    for (const int stream : kStreams) {
      EXPECT_EQ(write(stream, noise.data(), noise.size()), -1);
    }
    Record("after", 1);
    profiler.Stop();
  });

  EXPECT_THAT(Counts(ReadWhole(folder.trace())),
              UnorderedElementsAre("before 1", "after 1"));
}

}  // namespace
}  // namespace strata::test
