// The recorder under many threads and restarts, and what it leaves to its host.

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <coroutine>
#include <csignal>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <latch>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/profiler.h"
#include "strata/strata.h"
#include "test/process/harness.h"
#include "test/support/sanitizers.h"
#include "test/support/suspended.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAreArray;

constexpr int64_t kMiB = 1 << 20;

int64_t ResidentBytes() {
  std::ifstream file("/proc/self/smaps_rollup");
  int64_t kibibytes = 0;
  for (std::string word; file >> word;) {
    if (word == "Rss:" && file >> kibibytes) return kibibytes * 1024;
  }
  ADD_FAILURE() << "the kernel gives no resident size";
  return 0;
}

// A process may have only some 65,000, however little of them is resident.
int64_t Mappings() {
  std::ifstream file("/proc/self/maps");
  int64_t lines = 0;
  for (std::string line; std::getline(file, line);) ++lines;
  return lines;
}

int64_t EntriesIn(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

// Each test runs without a trace and with one.
class EnduranceTest : public testing::TestWithParam<bool> {
 protected:
  Profiler& Start(Options options = {}) const {
    if (GetParam()) options.trace_path = folder_.trace();
    return test::Start(std::move(options));
  }

  // Returns the tree, having checked that any trace agrees with it.
  EventTree Stop() const {
    Profiler::Global().Stop();
    EventTree tree = Profiler::Global().Snapshot();
    if (GetParam()) {
      const EventTree replayed = Read(folder_.trace());
      EXPECT_THAT(Counts(replayed), UnorderedElementsAreArray(Counts(tree)));
      EXPECT_EQ(Messages(replayed), Messages(tree));
    }
    return tree;
  }

  // Runs `round` that many times, and expects no growth after the first tenth.
  static void RepeatInFlatMemory(int rounds,
                                 const std::function<void()>& round) {
    for (int i = 0; i < rounds / 10; ++i) round();
    const int64_t bytes = ResidentBytes();
    const int64_t mappings = Mappings();
    for (int i = rounds / 10; i < rounds; ++i) round();
    if (kHoldsFreedMemory) return;
    EXPECT_LT(ResidentBytes() - bytes, 2 * kMiB);
    EXPECT_LT(Mappings() - mappings, 20);
  }

  // Ends a test that used the above, to show that it was not all checked.
  static void SkipIfMemoryWasNotChecked() {
    if (kHoldsFreedMemory && !HasFailure()) {
      GTEST_SKIP() << "passed but for memory use, which a sanitizer distorts";
    }
  }

  static constexpr bool kHoldsFreedMemory = STRATA_ASAN + STRATA_TSAN > 0;

  const Folder folder_;
};

TEST_P(EnduranceTest, TenThousandShortThreadsReuseTheirRings) {
  RunInChild([&] {
    Profiler& profiler = Start();
    RepeatInFlatMemory(200, [&] {
      for (int i = 0; i < 50; ++i) std::thread(Record, "task", 10).join();
      profiler.Flush();  // So that the result does not rest on the scheduler.
    });
    for (const std::string& file : folder_.Files()) {
      EXPECT_LT(std::filesystem::file_size(file), 16 * kMiB) << file;
    }

    const EventTree tree = Stop();
    EXPECT_THAT(Counts(tree), ElementsAre("task 100000"));
    ASSERT_EQ(tree.threads.size(), 1);
    EXPECT_EQ(tree.threads.front().thread_count, 10'000);
    EXPECT_THAT(Problems(tree), IsEmpty());
  });
  SkipIfMemoryWasNotChecked();
}

TEST_P(EnduranceTest, AThousandStartsAndStopsKeepMemoryFlat) {
  RunInChild([&] {
    RepeatInFlatMemory(1000, [&] {
      Profiler& profiler = Start();
      Record("leaf", 1000);
      std::thread(Record, "task", 1).join();
      profiler.Stop();
      EXPECT_EQ(std::filesystem::remove(folder_.trace()), GetParam());
    });

    const EventTree tree = Profiler::Global().Snapshot();
    EXPECT_THAT(Counts(tree), ElementsAre("leaf 1000000", "task 1000"));
    EXPECT_THAT(Problems(tree), IsEmpty());
    EXPECT_THAT(folder_.Files(), IsEmpty());
  });
  SkipIfMemoryWasNotChecked();
}

TEST_P(EnduranceTest, StopLeavesNoThreadDescriptorOrCost) {
  RunInChild([&] {
    // TSan starts a thread of its own along with the first.
    if (STRATA_TSAN) std::thread([] {}).join();
    const int64_t threads = EntriesIn("/proc/self/task");
    const int64_t descriptors = EntriesIn("/proc/self/fd");
    Start();
    Record("leaf", 100'000);
    Stop();

    // The kernel lists a thread for a moment after it has been joined.
    while (EntriesIn("/proc/self/task") > threads) std::this_thread::yield();
    EXPECT_EQ(EntriesIn("/proc/self/fd"), descriptors);
    int evaluated = 0;
    {
      STRATA_STEP("step", Op{.flops = ++evaluated});
      STRATA_SCOPE("leaf", Op{.flops = ++evaluated});
    }
    EXPECT_EQ(evaluated, 0);
  });
}

constexpr int64_t kScopesToOverflow = 3 * 5000;

// Makes that many scopes, which are more than the smallest ring holds.
void OverflowTheRing() {
  for (int64_t i = 0; i < kScopesToOverflow / 3; ++i) {
    STRATA_STEP("step");
    STRATA_SCOPE("layer");
    STRATA_OP_SCOPE("gemm");
  }
}

void ExpectEachRecordedOrDropped(const EventTree& tree, int64_t emitted) {
  EXPECT_THAT(Problems(tree), ElementsAre(DiagnosticKind::kDroppedScopes));
  EXPECT_EQ(tree.summary.calls + tree.CountOf(DiagnosticKind::kDroppedScopes),
            emitted);
}

constexpr std::chrono::milliseconds kShortStall{50};

TEST_P(EnduranceTest, SixtyFourThreadsAccountForEveryScopeWhileAListenerHangs) {
  constexpr int kThreads = 64;
  RunInChild([&] {
    std::atomic<bool> stalled = false;
    std::latch done(kThreads);
    Subscribe<CallingListener>(Profiler::Global(), [&] {
      stalled = true;
      stalled.notify_one();
      done.wait();
    });
    Start({.ring_bytes = kSmallestRing, .stall_limit = kShortStall});
    Record("first", 1);
    stalled.wait(false);
    std::array<std::jthread, kThreads> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&done] {
        OverflowTheRing();
        done.count_down();
        OverflowTheRing();  // For the last of them, as the collector recovers.
      });
    }
    threads = {};

    ExpectEachRecordedOrDropped(Stop(), 1 + 2 * kThreads * kScopesToOverflow);
  });
}

TEST_P(EnduranceTest, AListenerMayNeedTheLockOfAThreadWhoseRingIsFull) {
  RunInChild([&] {
    std::mutex mutex;
    Subscribe<CallingListener>(Profiler::Global(),
                               [&mutex] { const std::lock_guard lock(mutex); });
    Profiler& profiler =
        Start({.ring_bytes = kSmallestRing, .stall_limit = kShortStall});
    for (int round = 0; round < 2; ++round) {
      {
        const std::lock_guard lock(mutex);
        STRATA_SCOPE("locked");
        OverflowTheRing();
      }
      profiler.Flush();
    }

    const EventTree tree = Stop();
    ExpectEachRecordedOrDropped(tree, 2 * (1 + kScopesToOverflow));
    EXPECT_EQ(At(tree, {"locked"}).count, 2);
  });
}

Suspended Serve() {
  const Span request = Span::Step("request");
  co_await std::suspend_always{};
  const auto entered = request.context().Enter();
  STRATA_SCOPE("reply");
}

TEST_P(EnduranceTest, CoroutinesEndTheirSpansOnOtherThreads) {
  RunInChild([&] {
    Start({.ring_bytes = kSmallestRing, .stall_limit = std::chrono::hours(1)});
    std::array<std::jthread, 8> workers;
    for (std::jthread& worker : workers) {
      STRATA_SCOPE("accept");
      std::vector<Suspended> requests(1000);
      for (Suspended& request : requests) request = Serve();
      worker = std::jthread([requests = std::move(requests)] {
        for (const Suspended& request : requests) request.handle.resume();
      });
    }
    workers = {};

    const EventTree tree = Stop();
    EXPECT_THAT(Counts(tree), ElementsAre("accept 8", "accept/request 8000",
                                          "accept/request/reply 8000"));
    EXPECT_THAT(Problems(tree), IsEmpty());
  });
}

// For each signal, its handler and whether this thread blocks it.
std::vector<std::pair<void (*)(int), int>> SignalState() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  std::vector<std::pair<void (*)(int), int>> state;
  for (int signal = 1; signal <= SIGSYS; ++signal) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    state.emplace_back(action.sa_handler, sigismember(&blocked, signal));
  }
  return state;
}

TEST_P(EnduranceTest, TheCollectorTakesNoneOfTheHostsSignals) {
  RunInChild([&] {
    const auto before = SignalState();
    Profiler& profiler = Start();
    Record("leaf", 100'000);
    profiler.Flush();
    EXPECT_EQ(SignalState(), before);

    // Once this thread blocks one, any other that does not is killed by it.
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGPROF,
                             SIGUSR1, SIGUSR2, SIGRTMIN}) {
      if (STRATA_TSAN && signal == SIGPIPE)
        continue;  // Its own thread takes it.
      sigset_t one;
      sigemptyset(&one);
      sigaddset(&one, signal);
      pthread_sigmask(SIG_BLOCK, &one, nullptr);
      kill(getpid(), signal);
      Record("leaf", 10'000);
      profiler.Flush();
      const timespec now = {};
      EXPECT_EQ(sigtimedwait(&one, nullptr, &now), signal);
    }
    Stop();
  });
}

INSTANTIATE_TEST_SUITE_P(Both, EnduranceTest, testing::Bool(),
                         [](const testing::TestParamInfo<bool>& traced) {
                           return traced.param ? "WithATrace" : "InMemory";
                         });

}  // namespace
}  // namespace strata::test
