// What a trace holds when its program dies, or is still running.

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <latch>
#include <map>
#include <memory>
#include <new>
#include <ostream>
#include <random>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/profiler.h"
#include "strata/strata.h"
#include "strata/trace.h"
#include "test/process/harness.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

using testing::ElementsAre;
using testing::IsSubsetOf;
using testing::Pair;
using testing::UnorderedElementsAre;

constexpr int kMostThreads = 4;
constexpr int kKilled = 128 + SIGKILL;

// What a child has done, in memory that outlives it.
struct Ledger {
  std::atomic<bool> started = false;
  std::array<std::atomic<int64_t>, kMostThreads> ended = {};
};

std::shared_ptr<Ledger> NewLedger() {
  void* memory = mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return {new (memory) Ledger,
          [](Ledger* ledger) { munmap(ledger, sizeof(Ledger)); }};
}

// A step ends its scopes in a fixed order: its Ops, its layer, itself. So the
// number that a thread has ended says how many of each there must be.
constexpr int64_t kOpsPerStep = 30;
constexpr int64_t kScopesPerStep = kOpsPerStep + 2;
constexpr int64_t kStepsPerName = 64;

std::string ThreadName(int thread) { return "t" + std::to_string(thread); }

std::string LayerName(int thread, int64_t step) {
  return ThreadName(thread) + "." + std::to_string(step / kStepsPerName);
}

// Keeps making new names and shapes. Returns once `more` is false of a step.
template <typename More>
void Work(int thread, Ledger& ledger, const More& more) {
  int64_t ended = 0;
  const auto count = [&] {
    // Release, so that the count never runs ahead of the scope's end.
    ledger.ended[thread].store(++ended, std::memory_order_release);
  };
  SetThreadName(ThreadName(thread));
  STRATA_SCOPE("work");
  for (int64_t step = 0; more(step); ++step) {
    {
      STRATA_STEP("step");
      {
        STRATA_SCOPE(LayerName(thread, step),
                     Op{.inputs = {{{step / 16}, "f32"}}});
        for (int64_t op = 0; op < kOpsPerStep; ++op) {
          {
            STRATA_OP_SCOPE("gemm", Op{.type = "Gemm", .flops = 2});
          }
          count();
        }
      }
      count();
    }
    count();
  }
}

using CountByPath = std::map<std::string, int64_t>;

// Below "work", once a thread has ended that many scopes.
CountByPath CountsAfter(int thread, int64_t ended) {
  CountByPath counts;
  for (int64_t step = 0; ended > 0; ++step, ended -= kScopesPerStep) {
    const std::string layer = "work/step/" + LayerName(thread, step);
    counts[layer + "/gemm"] += std::min(ended, kOpsPerStep);
    if (ended > kOpsPerStep) ++counts[layer];
    if (ended >= kScopesPerStep) ++counts["work/step"];
  }
  return counts;
}

CountByPath CountsIn(const EventTree& tree, int thread) {
  CountByPath counts;
  for (const ThreadTree& own : tree.threads) {
    if (own.name != ThreadName(thread)) continue;
    const std::vector<std::string> paths = Paths(own);
    for (size_t i = 0; i < paths.size(); ++i) {
      const Node& node = own.nodes[i + 1];
      if (node.depth == 1 || node.figures.count == 0) continue;
      counts[paths[i]] += node.figures.count;
      if (node.label.name != "gemm") continue;
      EXPECT_EQ(node.figures.flops, 2.0 * node.figures.count) << paths[i];
    }
  }
  return counts;
}

// Expects the first scopes of `thread`, each once: at least `least` of them,
// and at most one more than the ledger has now.
void ExpectScopes(const EventTree& tree, int thread, int64_t least,
                  const Ledger& ledger) {
  SCOPED_TRACE(ThreadName(thread));
  const CountByPath counts = CountsIn(tree, thread);
  int64_t total = 0;
  for (const auto& [path, count] : counts) total += count;
  EXPECT_GE(total, least);
  EXPECT_LE(total, ledger.ended[thread] + 1);
  EXPECT_EQ(counts, CountsAfter(thread, total));
}

// Checks the trace of a dead program as it was left, and again once sealed.
template <typename Check>
void CheckLeftAndSealed(const Folder& folder, const Check& check) {
  const EventTree left = Read(folder.trace());
  check(left);

  SCOPED_TRACE("sealed");
  const Status status = SealTrace(folder.trace());
  EXPECT_TRUE(status.ok()) << status;
  EXPECT_THAT(folder.Files(), ElementsAre(folder.trace()));
  const EventTree sealed = Read(folder.trace());
  check(sealed);
  EXPECT_EQ(sealed.summary.calls, left.summary.calls);
}

// The kernel delivers it, so it can strike at any instruction of any thread.
void KillThisProcessIn(int64_t ns) {
  sigevent event = {};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = SIGKILL;
  timer_t timer = {};
  ASSERT_EQ(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
  itimerspec when = {};
  when.it_value.tv_nsec = ns;
  ASSERT_EQ(timer_settime(timer, 0, &when, nullptr), 0);
}

// When the countdown to a kill begins.
enum class Moment { kBeforeStart, kAfterStart, kAtAStep, kBeforeStop };

struct Trial {
  static Trial Draw(unsigned seed) {
    using enum Moment;
    constexpr std::array kMoments = {kBeforeStart, kAfterStart, kAfterStart,
                                     kAtAStep,     kAtAStep,    kAtAStep,
                                     kAtAStep,     kBeforeStop};
    std::mt19937_64 random(seed);
    const auto below = [&random](int64_t limit) {
      return static_cast<int64_t>(random() >> 1) % limit;
    };
    return {.moment = kMoments[seed % kMoments.size()],
            .threads = static_cast<int>(1 + below(kMostThreads)),
            .ring_bytes = below(2) == 0 ? kSmallestRing : Options{}.ring_bytes,
            .step = below(int64_t{8} << below(10)),
            .delay_ns = 1 + below(int64_t{32'000} << below(7))};
  }

  Moment moment;
  int threads;
  size_t ring_bytes;
  int64_t step;  // The first thread's, at which it counts down or stops.
  int64_t delay_ns;
};

[[noreturn]] void RunUntilKilled(const Trial& trial, const std::string& path,
                                 Ledger& ledger) {
  const auto reach = [&trial](Moment moment) {
    if (moment == trial.moment) KillThisProcessIn(trial.delay_ns);
  };
  reach(Moment::kBeforeStart);
  Profiler& profiler = Start({.trace_path = path,
                              .ring_bytes = trial.ring_bytes,
                              .stall_limit = std::chrono::hours(1)});
  ledger.started = true;
  reach(Moment::kAfterStart);

  std::atomic<bool> working = true;
  std::vector<std::jthread> threads;
  for (int thread = 1; thread < trial.threads; ++thread) {
    threads.emplace_back([&, thread] {
      Work(thread, ledger, [&](int64_t /*step*/) { return working.load(); });
    });
  }
  Work(0, ledger, [&](int64_t step) {
    if (step != trial.step) return true;
    reach(Moment::kAtAStep);
    return trial.moment != Moment::kBeforeStop;
  });
  working = false;
  threads.clear();
  reach(Moment::kBeforeStop);
  profiler.Stop();
  WaitForDeath();
}

void KillAndCheck(const Trial& trial) {
  const Folder folder;
  const std::shared_ptr<Ledger> ledger = NewLedger();
  const Outcome outcome =
      Child([&] { RunUntilKilled(trial, folder.trace(), *ledger); }).Wait();
  ASSERT_EQ(outcome.status, kKilled) << outcome.text;
  EXPECT_EQ(outcome.text, "");

  // Until Start() returns there need not be a trace.
  if (EventTree tree;
      !ledger->started && !ReadTrace(folder.trace(), {}, tree).ok()) {
    return;
  }
  CheckLeftAndSealed(folder, [&](const EventTree& tree) {
    for (int thread = 0; thread < trial.threads; ++thread) {
      ExpectScopes(tree, thread, ledger->ended[thread], *ledger);
    }
    if (!ledger->started) return;
    SCOPED_TRACE(testing::PrintToString(Messages(tree)));
    constexpr DiagnosticKind kNotClosed = DiagnosticKind::kTraceNotClosed;
    EXPECT_THAT(Problems(tree), IsSubsetOf({kNotClosed}));
    if (trial.moment != Moment::kBeforeStop) {
      EXPECT_GT(tree.CountOf(kNotClosed), 0);
    }
  });
}

// The 200 kills come in batches, each within the time limit under a sanitizer.
constexpr unsigned kKillsPerBatch = 40;
using RandomKillTest = testing::TestWithParam<unsigned>;

TEST_P(RandomKillTest, LosesNothingAndCountsNothingTwice) {
  const unsigned end = GetParam() + kKillsPerBatch;
  for (unsigned seed = GetParam(); seed < end && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    // Reading interns the names, and they must be new to the next victim.
    RunInChild([seed] { KillAndCheck(Trial::Draw(seed)); });
  }
}

INSTANTIATE_TEST_SUITE_P(FromSeed, RandomKillTest,
                         testing::Range(0U, 200U, kKillsPerBatch));

struct Death {
  const char* name;
  void (*cause)();
  int status;

  friend std::ostream& operator<<(std::ostream& out, const Death& death) {
    return out << death.name;
  }
};

void Fault() {
  std::signal(SIGSEGV, SIG_DFL);  // In place of a sanitizer's handler.
  void* page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *static_cast<volatile char*>(page) = 1;
}

constexpr Death kDeaths[] = {
    {"Kill", [] { kill(getpid(), SIGKILL); }, kKilled},
    {"Fault", Fault, 128 + SIGSEGV},
    {"Abort", [] { std::abort(); }, 128 + SIGABRT},
    {"ImmediateExit", [] { _exit(7); }, 7},
};

std::map<std::string_view, std::vector<std::string_view>> OpenScopesByThread(
    const EventTree& tree) {
  std::map<std::string_view, std::vector<std::string_view>> open;
  for (const ThreadTree& thread : tree.threads) {
    for (const ThreadTree::OpenScope& scope : thread.open_scopes) {
      open[thread.name].push_back(scope.label.name);
    }
  }
  return open;
}

using CrashTest = testing::TestWithParam<Death>;

TEST_P(CrashTest, HasEveryEndedScopeAndThoseOpenOnEachThread) {
  const Folder folder;
  Child child([&] {
    Start({.trace_path = folder.trace(),
           .ring_bytes = kSmallestRing,
           .stall_limit = std::chrono::hours(1)});
    std::jthread([] { Record("exited", 5); }).join();
    std::latch stuck(1);
    const std::jthread loader([&stuck] {
      SetThreadName("loader");
      STRATA_SCOPE("load");
      Record("decode", 3);
      STRATA_SCOPE("wait");
      stuck.count_down();
      WaitForDeath();
    });
    stuck.wait();
    SetThreadName("trainer");
    STRATA_STEP("step");
    Record("gemm", 50'000);  // The step's begin has long left the ring.
    STRATA_SCOPE(std::string("last words"));
    GetParam().cause();
  });
  const Outcome outcome = child.Wait();
  ASSERT_EQ(outcome.status, GetParam().status) << outcome.text;

  CheckLeftAndSealed(folder, [&](const EventTree& tree) {
    EXPECT_THAT(Counts(tree),
                UnorderedElementsAre("exited 5", "load 0", "load/decode 3",
                                     "load/wait 0", "step 0", "step/gemm 50000",
                                     "step/last words 0"));
    EXPECT_EQ(At(tree, {"step", "last words"}).unfinished, 1);
    EXPECT_THAT(
        OpenScopesByThread(tree),
        ElementsAre(Pair("loader", ElementsAre("load", "wait")),
                    Pair("trainer", ElementsAre("step", "last words"))));
    EXPECT_THAT(Problems(tree), ElementsAre(DiagnosticKind::kTraceNotClosed));
    EXPECT_EQ(tree.summary.process_id, child.pid());
  });
}

INSTANTIATE_TEST_SUITE_P(Each, CrashTest, testing::ValuesIn(kDeaths),
                         testing::PrintToStringParamName());

TEST(KillTest, WithAHungListenerEveryScopeIsRecordedOrCountedAsDropped) {
  constexpr int64_t kCalls = 50'000;
  const Folder folder;
  Child child([&] {
    Baton hung;
    Subscribe<CallingListener>(Profiler::Global(), [&hung] {
      hung.Pass();
      WaitForDeath();
    });
    Start({.trace_path = folder.trace(),
           .ring_bytes = kSmallestRing,
           .on_full = OnFull::kDrop});
    Record("leaf", 1);
    hung.Await();
    Record("leaf", kCalls - 1);
    kill(getpid(), SIGKILL);
  });
  ASSERT_EQ(child.Wait().status, kKilled);

  CheckLeftAndSealed(folder, [&](const EventTree& tree) {
    const int64_t dropped = tree.CountOf(DiagnosticKind::kDroppedScopes);
    EXPECT_GT(dropped, 0);
    EXPECT_EQ(At(tree, {"leaf"}).count + dropped, kCalls);
  });
}

TEST(LiveTraceTest, HasAllThatEndedBeforeEachRead) {
  constexpr int kThreads = 2;
  constexpr int64_t kReads = 25;
  constexpr int64_t kStepsPerRead = 200;  // More than once round the ring.
  const Folder folder;
  const std::shared_ptr<Ledger> ledger = NewLedger();
  Baton started;
  std::array<Baton, kThreads> bursts;
  Child child([&] {
    Profiler& profiler = Start({.trace_path = folder.trace(),
                                .ring_bytes = kSmallestRing,
                                .stall_limit = std::chrono::hours(1)});
    started.Pass();
    std::array<std::jthread, kThreads> threads;
    for (int thread = 0; thread < kThreads; ++thread) {
      threads[thread] = std::jthread([&, thread] {
        // A burst for each read, or the trace would outgrow its reader.
        Work(thread, *ledger, [&](int64_t step) {
          if (step % kStepsPerRead == 0) bursts[thread].Await();
          return step < kReads * kStepsPerRead;
        });
      });
    }
    for (std::jthread& thread : threads) thread.join();
    profiler.Stop();
  });

  started.Await();
  for (int64_t read = 0; read < kReads; ++read) {
    for (Baton& burst : bursts) burst.Pass();
    const std::array<int64_t, kThreads> before = {ledger->ended[0],
                                                  ledger->ended[1]};
    const EventTree tree = Read(folder.trace());
    for (int thread = 0; thread < kThreads; ++thread) {
      ExpectScopes(tree, thread, before[thread], *ledger);
    }
    ASSERT_THAT(Problems(tree), ElementsAre(DiagnosticKind::kTraceInProgress))
        << testing::PrintToString(Messages(tree));
    EXPECT_TRUE(SealTrace(folder.trace()).ok());  // Must leave it alone.
  }
  for (Baton& burst : bursts) burst.Pass();
  ExpectQuietSuccess(child.Wait());

  EXPECT_THAT(folder.Files(), ElementsAre(folder.trace()));
  EXPECT_EQ(ReadWhole(folder.trace()).summary.calls,
            kThreads * (kReads * kStepsPerRead * kScopesPerStep + 1));
}

TEST(ClosedTraceTest, IsOneFileWithNoRingSpaceInIt) {
  const Folder folder;
  RunInChild([&] { RecordTrace(folder.trace(), "leaf", 10); });

  ASSERT_THAT(folder.Files(), ElementsAre(folder.trace()));
  EXPECT_LT(std::filesystem::file_size(folder.trace()), kSmallestRing / 2);
  EXPECT_THAT(Counts(ReadWhole(folder.trace())), ElementsAre("leaf 10"));
}

}  // namespace
}  // namespace strata::test
