// Several threads: merging, Context and Span.

#include <algorithm>
#include <atomic>
#include <coroutine>
#include <cstdint>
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
#include "test/support/suspended.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(ThreadsTest, ASnapshotHasTheLastEventOfAThreadThatNeverFlushes) {
  TestRecording recording;
  std::latch recorded(1);
  std::latch may_exit(1);
  const std::jthread worker = recording.Spawn([&] {
    recording.Run("task", 3);
    SetThreadName("loader");
    recorded.count_down();
    may_exit.wait();
  });
  recorded.wait();
  recording.Run("task", 4);
  const EventTree tree = recording.Snapshot();
  may_exit.count_down();

  EXPECT_EQ(At(tree, {"task"}).total_ns, 7);
  EXPECT_EQ(At(tree, {"task"}).latest_ns, 4);
  ASSERT_EQ(tree.threads.size(), 2);
  const auto loader =
      std::ranges::find(tree.threads, "loader", &ThreadTree::name);
  ASSERT_NE(loader, tree.threads.end());
  EXPECT_EQ(At(*loader, {"task"}).total_ns, 3);
  EXPECT_FALSE(loader->exited);
}

TEST(ThreadsTest, ExitedThreadsMergeByName) {
  TestRecording recording;
  for (int i = 0; i < 100; ++i) {
    recording
        .Spawn([&] {
          SetThreadName(i % 4 == 0 ? "loader" : "worker");
          recording.Run("task", 1);
        })
        .join();
  }
  const EventTree tree = recording.Snapshot();
  ASSERT_EQ(tree.threads.size(), 2);
  EXPECT_EQ(tree.threads[1].name, "worker");
  EXPECT_EQ(tree.threads[1].thread_count, 75);
  EXPECT_EQ(At(tree.threads[1], {"task"}).count, 75);
}

TEST(ThreadsTest, ACountersValuesArriveInTheOrderTheyWereSet) {
  constexpr int kValues = 20'000;
  TestRecording recording;
  const auto log = Subscribe(recording.profiler());
  std::mutex mutex;
  int next = 0;
  const auto count = [&] {
    for (int i = 0; i < kValues / 2; ++i) {
      const std::lock_guard lock(mutex);
      STRATA_COUNTER("turn", next++);
      if (i % 100 == 0) std::this_thread::yield();
    }
  };
  {
    const std::jthread threads[] = {recording.Spawn(count),
                                    recording.Spawn(count)};
  }
  EXPECT_EQ(recording.Snapshot().counters.at(0).latest, kValues - 1);
  EXPECT_EQ(log->events.size(), kValues);
  EXPECT_TRUE(std::ranges::is_sorted(log->events, {}, &Event::value));
}

TEST(ContextTest, ParallelWorkersAreNoPartOfTheirParentsTime) {
  TestRecording recording;
  {
    STRATA_SCOPE("parent");
    std::latch started(8);
    std::latch finished(1);
    std::vector<std::jthread> workers;
    workers.reserve(8);
    for (int i = 0; i < 8; ++i) {
      // Not bound: the context brings its profiler.
      workers.emplace_back([&, context = Context::Current()] {
        const auto entered = context.Enter();
        STRATA_SCOPE("worker");
        started.count_down();
        finished.wait();
      });
    }
    started.wait();
    recording.Advance(10 * kMillisecond);
    finished.count_down();
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"parent"}).self_ns, 10 * kMillisecond);
  EXPECT_EQ(At(tree, {"parent", "worker"}).total_ns, 80 * kMillisecond);
  EXPECT_TRUE(NodeAt(tree, {"parent", "worker"}).asynchronous);
  EXPECT_THAT(Messages(tree), IsEmpty());
}

TEST(ContextTest, AReferenceMayBeReadBeforeItsLink) {
  TestRecording recording;
  recording.Run("first stream", 0);
  Context context;
  recording
      .Spawn([&context] {
        STRATA_SCOPE("producer");
        context = Context::Current();
      })
      .join();
  {
    const auto entered = context.Enter();
    recording.Run("consumer", 2);
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"producer", "consumer"}).total_ns, 2);
  EXPECT_THAT(Messages(tree), IsEmpty());
}

TEST(ContextTest, WorkRunInlineIsNotTheCallersSelfTime) {
  TestRecording recording;
  {
    STRATA_SCOPE("parent");
    recording.Advance(2);
    const auto entered = Context::Current().Enter();
    recording.Run("task", 8);
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"parent"}).self_ns, 2);
  EXPECT_EQ(At(tree, {"parent", "task"}).self_ns, 8);
}

TEST(ContextTest, AnEmptyOneDoesNothing) {
  const Context empty = Context::Current();
  TestRecording recording;
  STRATA_SCOPE("outer");
  {
    const auto entered = empty.Enter();
    empty.Measure("lost", 1);
    recording.Run("inner", 1);
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_FALSE(NodeAt(tree, {"outer", "inner"}).asynchronous);
  EXPECT_THAT(Messages(tree), IsEmpty());
}

TEST(ContextTest, OnlyOneUnusedForLongIsForgottenAndThatIsSaid) {
  TestRecording recording;
  const auto capture = [](const char* name) {
    STRATA_SCOPE(name);
    return Context::Current();
  };
  const Context unused = capture("unused");
  for (int i = 0; i < 100; ++i) capture("other");
  const Context used = capture("used");
  for (int i = 0; i < 210'000; ++i) {
    capture("other");
    if (i % 70'000 == 0) used.Measure("uses", 1);
  }
  used.Measure("uses", 1);
  {
    const auto entered = unused.Enter();
    recording.Run("orphan", 1);
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"used"}).metrics.at(0).count, 4);
  EXPECT_EQ(At(tree, {"orphan"}).count, 1);
  EXPECT_EQ(tree.CountOf(DiagnosticKind::kForgottenContext), 1);
}

TEST(ContextTest, ALoopMayQueueAnyNumberOfTasksBeforeOneRuns) {
  TestRecording recording;
  std::vector<Context> queue(300'000);
  {
    STRATA_SCOPE("submit");
    std::ranges::generate(queue, Context::Current);
  }
  queue.front().Measure("tasks", 1);
  EXPECT_THAT(Messages(recording.Snapshot()), IsEmpty());
}

TEST(SpanTest, SpansOverlapMoveAndEndOnAnotherThread) {
  TestRecording recording;
  Span first;
  {
    STRATA_SCOPE("accept");
    first = Span("request", Op{.bytes = 64});
    recording.Advance(1);
  }
  Span second("upload");
  recording.Advance(10);
  std::jthread([moved = std::move(first)]() mutable { moved.End(); }).join();
  recording.Advance(100);
  EXPECT_EQ(At(recording.Snapshot(), {"upload"}).unfinished, 1);
  second.End();
  second.End();

  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"accept", "request"}).total_ns, 11);
  EXPECT_EQ(At(tree, {"accept", "request"}).bytes, 64);
  EXPECT_EQ(At(tree, {"accept"}).self_ns, 1);
  EXPECT_EQ(At(tree, {"upload"}).count, 1);
  EXPECT_EQ(At(tree, {"upload"}).total_ns, 110);
  EXPECT_THAT(Messages(tree), IsEmpty());
}

TEST(SpanTest, MayOutliveTheThreadThatBeganIt) {
  TestRecording recording;
  Span span;
  recording
      .Spawn([&span] {
        SetThreadName("acceptor");
        span = Span("request");
      })
      .join();
  recording.Advance(5);
  EXPECT_EQ(At(recording.Snapshot().threads.at(0), {"request"}).unfinished, 1);
  span.End();

  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(tree.threads.at(0).name, "acceptor");
  EXPECT_EQ(At(tree.threads.at(0), {"request"}).max_ns, 5);
}

TEST(SpanTest, MayOutliveItsProfiler) {
  Span span;
  {
    const TestRecording gone;
    span = Span("request");
  }
  TestRecording recording;
  span.context().Measure("late", 1);
  span.End();
  const EventTree tree = recording.Snapshot();
  EXPECT_THAT(Paths(tree), IsEmpty());
  EXPECT_THAT(Messages(tree), IsEmpty());
}

Suspended WronglyHoldAScope() {
  STRATA_SCOPE("coroutine");
  co_await std::suspend_always{};
}

TEST(CoroutineTest, AScopeHeldAcrossASuspensionIsCountedAndTheStackRecovers) {
  TestRecording recording;
  Suspended suspended;
  {
    STRATA_SCOPE("caller");
    suspended = WronglyHoldAScope();
    recording.Advance(3);
  }
  recording.Spawn([&suspended] { suspended.handle.resume(); }).join();
  recording.Run("after", 1);

  const EventTree tree = recording.Snapshot();
  EXPECT_THAT(Paths(tree), ElementsAre("caller", "caller/coroutine", "after"));
  EXPECT_EQ(At(tree, {"caller"}).count, 1);
  EXPECT_EQ(At(tree, {"caller", "coroutine"}).unfinished, 1);
  EXPECT_EQ(tree.CountOf(DiagnosticKind::kMisnested), 1);
}

TEST(SpanTest, IsNotLengthenedByAnEarlierBackwardStepOnTheEndingThread) {
  TestRecording recording;
  recording.Advance(kSecond);
  recording.Run("steps back", -kMillisecond);
  Span span;
  recording.Spawn([&span] { span = Span("request"); }).join();
  recording.Advance(10);
  span.End();
  EXPECT_EQ(At(recording.Snapshot(), {"request"}).total_ns, 10);
}

TEST(SpanTest, CarriesItsProfilerEvenIfItIsTooFineToRecord) {
  TestRecording recording({.detail = Detail::kSteps});
  const Span span("request");
  std::jthread([&span] {
    const auto entered = span.context().Enter();
    STRATA_STEP("decode");
  }).join();
  EXPECT_THAT(Paths(recording.Snapshot()), ElementsAre("decode"));
}

}  // namespace
}  // namespace strata::test
