// Recording through fork, exec, exit, and the loading of libraries.

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/profiler.h"
#include "strata/strata.h"
#include "test/listeners/child_process.h"
#include "test/process/harness.h"
#include "test/process/hosts/plugin.h"
#include "test/support/sanitizers.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

// The smallest rings, so that little work fills them.
std::string Variable(const Folder& folder) {
  return "STRATA=ring=64K,trace=" + folder.trace();
}

// The trace of a program in hosts/, which must end with `status`.
EventTree TraceOfHost(const std::string& program, const std::string& mode = "",
                      int status = 0) {
  const Folder folder;
  const Outcome outcome =
      RunHost({.environment = {Variable(folder), "HOST=" + program},
               .script = "exec \"$HOST\" " + mode});
  EXPECT_EQ(outcome.status, status) << outcome.text;
  EXPECT_THAT(folder.Files(), ElementsAre(folder.trace()));
  return ReadWhole(folder.trace());
}

// Threads that record, and keep entering the library, until stopped.
class BusyThreads {
 public:
  BusyThreads() {
    for (std::jthread& thread : threads_) {
      thread = std::jthread([this](const std::stop_token& stop) {
        for (int round = 0; !stop.stop_requested(); ++round) {
          Record("parent " + std::to_string(round % 2000), 100);
          calls_ += 100;
          static_cast<void>(Profiler::Global().running());
          std::this_thread::yield();
        }
      });
    }
    while (calls_ == 0) std::this_thread::yield();
  }

  // Returns the number of scopes that they made.
  int64_t Stop() {
    threads_ = {};
    return calls_;
  }

 private:
  std::atomic<int64_t> calls_ = 0;
  std::array<std::jthread, 3> threads_;
};

class RecordingChildTest : public testing::Test {
 protected:
  void SetUp() override {
    if (STRATA_TSAN) GTEST_SKIP() << "TSan allows no thread after such a fork";
  }

  const Folder folder_;
};

TEST_F(RecordingChildTest, SharesNoEventWithAParentWhoseThreadsRecord) {
  constexpr int kForks = 30;
  RunInChild([&] {
    Profiler& profiler = Start({.trace_path = folder_.trace(),
                                .ring_bytes = kSmallestRing,
                                .stall_limit = std::chrono::hours(1)});
    BusyThreads threads;
    std::vector<pid_t> children;
    for (int i = 0; i < kForks; ++i) {
      STRATA_SCOPE("forking");
      Child child([&] {
        Record("child", 10'000);
        profiler.Stop();
      });
      EXPECT_EQ(child.Wait().status, 0);
      children.push_back(child.pid());
    }
    const int64_t calls = threads.Stop() + kForks;
    profiler.Stop();

    const EventTree parent = ReadWhole(folder_.trace());
    EXPECT_EQ(parent.summary.calls, calls);
    EXPECT_EQ(parent.Find({"child"}), nullptr);
    EXPECT_THAT(NodeAt(parent, {"forking"}).children, IsEmpty());
    for (const pid_t child : children) {
      const EventTree tree = ReadWhole(folder_.TraceOf(child));
      EXPECT_THAT(Counts(tree), ElementsAre("child 10000"));
      EXPECT_EQ(tree.summary.process_id, child);
    }
  });
  EXPECT_EQ(folder_.Files().size(), 1 + kForks);
}

TEST_F(RecordingChildTest, MayEndWhatItsParentBegan) {
  RunInChild([&] {
    Profiler& profiler = Start({.trace_path = folder_.trace()});
    pid_t child = 0;
    {
      STRATA_STEP("step");
      const Span span("request");
      STRATA_SCOPE("forking");
      child = fork();
      if (child == 0) Record("inside", 1);
    }
    Record(child == 0 ? "child" : "parent", 1);
    profiler.Stop();
    if (child == 0) _exit(0);

    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    EXPECT_THAT(Counts(ReadWhole(folder_.trace())),
                UnorderedElementsAre("step 1", "step/request 1",
                                     "step/forking 1", "parent 1"));
    EXPECT_THAT(Counts(Read(folder_.TraceOf(child))),
                ElementsAre("inside 1", "child 1"));
  });
}

TEST(ForkTest, AChildWithNoScopeLeavesNoFileAndTheParentsAlone) {
  const Folder folder;
  RunInChild([&] {
    Profiler& profiler = Start(
        {.trace_path = folder.trace(), .stall_limit = std::chrono::hours(1)});
    BusyThreads threads;
    for (int i = 0; i < 30; ++i) RunInChild([&] { profiler.Stop(); });
    const int64_t calls = threads.Stop();
    profiler.Stop();
    EXPECT_EQ(ReadWhole(folder.trace()).summary.calls, calls);
  });
  EXPECT_THAT(folder.Files(), ElementsAre(folder.trace()));
}

TEST(ForkTest, AChildThatLivesOnDoesNotKeepADeadParentsTraceOpen) {
  const Folder folder;
  Baton forked;
  Baton checked;
  Child parent([&] {
    Start({.trace_path = folder.trace()});
    Record("parent", 1);
    if (fork() != 0) WaitForDeath();
    close(STDERR_FILENO);
    forked.Pass();
    checked.Await();
    _exit(0);
  });
  forked.Await();
  EXPECT_EQ(parent.Kill().status, 128 + SIGKILL);
  const EventTree tree = Read(folder.trace());
  checked.Pass();

  EXPECT_THAT(Counts(tree), ElementsAre("parent 1"));
  EXPECT_THAT(Problems(tree), ElementsAre(DiagnosticKind::kTraceNotClosed));
}

TEST(ExecTest, EachProgramOfAProcessHasATraceOfItsOwn) {
  const Folder folder;
  Child child([&] {
    Start({.trace_path = folder.trace()});
    Record("launcher", 1000);
    STRATA_SCOPE("exec");
    const std::string variable = Variable(folder);
    const std::array<const char*, 2> environment = {variable.c_str()};
    execle(STRATA_HOST_PROGRAM, STRATA_HOST_PROGRAM, nullptr,
           environment.data());
  });
  EXPECT_EQ(child.Wait().status, 0);

  EXPECT_THAT(Counts(Read(folder.trace())),
              ElementsAre("launcher 1000", "exec 0"));
  EXPECT_THAT(Counts(ReadWhole(folder.TraceOf(child.pid()))),
              ElementsAre("static constructor 1", "static destructor 1"));
}

TEST(ExitTest, ScopesBeforeAndAfterMainAndAtThreadExitAreAllRecorded) {
  EXPECT_THAT(
      Counts(TraceOfHost(STRATA_HOST_PROGRAM, "exits")),
      UnorderedElementsAre("static constructor 1", "thread_local constructor 2",
                           "thread_local destructor 2", "key destructor 1",
                           "atexit 1", "static destructor 1"));
}

TEST(ExitTest, FromAWorkerKeepsItsStatusAndClosesTheTrace) {
  const EventTree tree = TraceOfHost(STRATA_HOST_PROGRAM, "worker_exit", 3);

  EXPECT_EQ(At(tree, {"waiting"}).unfinished, 1);
  EXPECT_EQ(At(tree, {"leaving"}).unfinished, 1);
  EXPECT_EQ(At(tree, {"leaving", "static destructor"}).count, 1);
  EXPECT_GT(At(tree, {"busy"}).count, 0);
}

TEST(LibraryTest, AnExecutableAndTwoWithHiddenSymbolsGiveOneTree) {
  EXPECT_THAT(Counts(TraceOfHost(STRATA_HOST_PROGRAM, "libraries")),
              Contains("host/Alpha/Omega/callback 1"));
}

TEST(PluginTest, MayBeAllThatLoadsTheLibrary) {
  EXPECT_THAT(Counts(TraceOfHost(STRATA_PLUGIN_HOST)),
              UnorderedElementsAre("Alpha 1", "Omega 1"));
}

TEST(PluginTest, KeepsItsNamesWhenAnotherTakesItsAddress) {
  constexpr int kRounds = 10;
  constexpr int kNeverTheSameAddress = 77;
  const Folder folder;
  const auto check = [](const EventTree& tree) {
    EXPECT_THAT(Counts(tree), ElementsAre("Alpha 10", "Omega 10"));
    for (const char* name : {"Alpha", "Omega"}) {
      const Node node = NodeAt(tree, {name});
      EXPECT_EQ(node.label.type, name);
      ASSERT_THAT(node.locations, testing::SizeIs(1));
      EXPECT_EQ(node.locations.front().function, name);
    }
  };
  Child child([&] {
    Profiler& profiler = Start({.trace_path = folder.trace()});
    bool reused = false;
    for (int round = 0; round < kRounds; ++round) {
      const void* alpha = RunPlugin(STRATA_ALPHA, "Alpha");
      const void* omega = RunPlugin(STRATA_OMEGA, "Omega");
      ASSERT_TRUE(alpha != nullptr && omega != nullptr);
      reused = reused || alpha == omega;
    }
    profiler.Stop();
    check(profiler.Snapshot());
    if (!reused && !HasFailure()) _exit(kNeverTheSameAddress);
  });
  const Outcome outcome = child.Wait();

  check(ReadWhole(folder.trace()));
  if (outcome.status == kNeverTheSameAddress) {
    GTEST_SKIP() << "the loader never gave the two plugins one address";
  }
  ExpectQuietSuccess(outcome);
}

TEST(AllocatorTest, AHostsOperatorNewMayHoldAScope) {
  if (STRATA_TSAN) GTEST_SKIP() << "TSan's operator new cannot be replaced";
  // Reading interns its many names, which every later child would inherit.
  RunInChild([] {
    const EventTree tree = TraceOfHost(STRATA_ALLOCATOR_HOST);
    EXPECT_EQ(At(tree, {"step"}).count, 10'000);
    EXPECT_EQ(At(tree, {"own", "new"}).count, 20'000);
    EXPECT_EQ(At(tree, {"own", "delete"}).count, 20'000);
  });
}

TEST(ExitTest, TheCollectorDoesNotOutliveTheHostsLastThread) {
  if (STRATA_TSAN) GTEST_SKIP() << "TSan's own thread keeps the process alive";
  EXPECT_EQ(
      At(TraceOfHost(STRATA_HOST_PROGRAM, "main_leaves"), {"after main"}).count,
      1);
}

TEST(ExitTest, TheHostsListenersAreNotCalledAfterItsDestructors) {
  EXPECT_EQ(
      At(TraceOfHost(STRATA_HOST_PROGRAM, "listener"), {"static destructor"})
          .count,
      1);
}

TEST(ExitTest, AStuckListenerDoesNotKeepTheProcessFromEnding) {
  const Folder folder;
  const Outcome outcome =
      RunHost({.environment = {Variable(folder), "HOST=" STRATA_HOST_PROGRAM},
               .script = "exec \"$HOST\" stuck_listener"});
  EXPECT_EQ(outcome.status, 0) << outcome.text;
  EXPECT_EQ(At(Read(folder.trace()), {"static destructor"}).count, 1);
}

TEST(ForkedSettingsTest, AChildKeepsThePauseAndTheDetailLevel) {
  if (STRATA_TSAN) GTEST_SKIP() << "TSan allows no thread after such a fork";
  const Folder folder;
  RunInChild([&folder] {
    Profiler& profiler = Start({.trace_path = folder.trace()});
    profiler.SetDetail(Detail::kLayers);
    profiler.SetEnabled(false);
    RunInChild([&profiler] {
      Record("paused", 1);
      profiler.SetEnabled(true);
      STRATA_OP_SCOPE("too fine");
      Record("layer", 1);
      EXPECT_THAT(Counts(profiler.Snapshot()), ElementsAre("layer 1"));
    });
  });
}

}  // namespace
}  // namespace strata::test
