// The tree's figures, on an injected clock.

#include <pthread.h>

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <random>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/profiler.h"
#include "strata/strata.h"
#include "test/support/sanitizers.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

using testing::IsEmpty;

TEST(FiguresTest, AreExact) {
  TestRecording recording;
  for (const int64_t ns : {20, 40, 40, 40, 50, 50, 90, 70})
    recording.Run("a", ns);

  const Figures figures = At(recording.Snapshot(), {"a"});
  EXPECT_EQ(figures.count, 8);
  EXPECT_EQ(figures.total_ns, 400);
  EXPECT_EQ(figures.self_ns, 400);
  EXPECT_EQ(figures.min_ns, 20);
  EXPECT_EQ(figures.max_ns, 90);
  EXPECT_EQ(figures.mean_ns, 50);
  EXPECT_EQ(figures.deviation_ns, 20);
  EXPECT_EQ(figures.latest_ns, 70);
  EXPECT_EQ(figures.p50_ns, 40);
  EXPECT_EQ(figures.p90_ns, 90);
  EXPECT_FALSE(figures.total_estimated);
}

TEST(FiguresTest, AScopeMayLastDays) {
  constexpr int64_t kDay = 86'400 * kSecond;
  TestRecording recording;
  for (const int64_t extra : {1, 3}) {
    STRATA_SCOPE("serve");
    recording.Advance(20 * kDay);
    recording.Run("request", extra);
    recording.Advance(20 * kDay);
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"serve"}).total_ns, 80 * kDay + 4);
  EXPECT_EQ(At(tree, {"serve"}).deviation_ns, 1);
  EXPECT_EQ(At(tree, {"serve", "request"}).total_ns, 4);
}

TEST(FiguresTest, AClockThatStepsBackIsCountedAndTakesNoTime) {
  TestRecording recording;
  recording.Advance(100 * kSecond);
  {
    STRATA_SCOPE("outer");
    recording.Run("before", 5);
    recording.Run("across", -50 * kSecond);
    recording.Run("after", 10);
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"outer", "across"}).total_ns, 0);
  EXPECT_EQ(At(tree, {"outer", "after"}).total_ns, 10);
  EXPECT_EQ(At(tree, {"outer"}).total_ns, 15);
  EXPECT_EQ(At(tree, {"outer"}).self_ns, 0);
  EXPECT_EQ(tree.CountOf(DiagnosticKind::kClockSteppedBack), 1);
}

void Recurse(TestRecording& recording, int depth) {
  STRATA_SCOPE("f");
  recording.Advance(1);
  if (depth > 1) Recurse(recording, depth - 1);
}

void RunOnLargeStack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{512} << 20);
  pthread_t thread = {};
  const auto run = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(FiguresTest, RecursionMayBeAHundredThousandDeep) {
  if (STRATA_TSAN) GTEST_SKIP() << "TSan's own record of the stack overflows";
  constexpr int kDepth = 100'000;
  TestRecording recording;
  RunOnLargeStack([&recording] {
    const Profiler::Binding binding(recording.profiler());
    Recurse(recording, kDepth);
  });
  const EventTree tree = recording.Snapshot();
  ASSERT_EQ(tree.nodes.size(), kDepth + 1);
  EXPECT_EQ(tree.nodes[1].figures.total_ns, kDepth);
  EXPECT_EQ(tree.nodes[1].figures.self_ns, 1);
  EXPECT_EQ(tree.nodes.back().depth, kDepth);
  EXPECT_THAT(Messages(tree), IsEmpty());
}

TEST(SnapshotTest, ShowsOpenScopesAsUnfinishedWithTheirTimeSoFar) {
  TestRecording recording;
  {
    STRATA_SCOPE("outer");
    recording.Advance(1);
    recording.Run("inner", 10);
    STRATA_SCOPE("inner");
    recording.Advance(100);

    const EventTree tree = recording.Snapshot();
    const Figures outer = At(tree, {"outer"});
    EXPECT_EQ(outer.count, 0);
    EXPECT_EQ(outer.unfinished, 1);
    EXPECT_EQ(outer.total_ns, 111);
    EXPECT_EQ(outer.self_ns, 1);
    EXPECT_EQ(outer.mean_ns, std::nullopt);
    const Figures inner = At(tree, {"outer", "inner"});
    EXPECT_EQ(inner.total_ns, 110);
    EXPECT_EQ(inner.partial_ns, 100);
    EXPECT_EQ(inner.max_ns, 10);
  }
  const Figures outer = At(recording.Snapshot(), {"outer"});
  EXPECT_EQ(outer.count, 1);
  EXPECT_EQ(outer.unfinished, 0);
  EXPECT_EQ(outer.total_ns, 111);
}

TEST(ResetTest, ForgetsFiguresCountersAndStepNumbers) {
  TestRecording recording({.warmup_steps = 1});
  const auto step = [&recording] {
    STRATA_STEP("step");
    recording.Advance(5);
  };
  step();
  step();
  STRATA_COUNTER("counter", 1);
  recording.Spawn([&recording] { recording.Run("worker", 1); }).join();
  recording.profiler().Reset();
  EXPECT_THAT(Paths(recording.Snapshot()), IsEmpty());

  step();
  const EventTree tree = recording.Snapshot();
  EXPECT_THAT(tree.counters, IsEmpty());
  EXPECT_EQ(tree.summary.recorded_ns, 5);
  EXPECT_EQ(At(tree, {"step"}).count, 0);
  EXPECT_EQ(NodeAt(tree, {"step"}).warmup->count, 1);
}

TEST(ResetTest, AnOpenScopeOrSpanCountsFromTheReset) {
  TestRecording recording;
  const auto log = Subscribe(recording.profiler());
  {
    const Span span("span");
    STRATA_SCOPE("outer");
    recording.Run("inner", 100);
    recording.profiler().Reset();
    recording.Run("inner", 3);
    recording.Advance(4);
  }
  const EventTree tree = recording.Snapshot();
  const Figures outer = At(tree, {"outer"});
  EXPECT_EQ(outer.count, 0);
  EXPECT_EQ(outer.carried_over, 1);
  EXPECT_EQ(outer.total_ns, 7);
  EXPECT_EQ(outer.self_ns, 4);
  EXPECT_EQ(At(tree, {"span"}).total_ns, 7);
  // Listeners were not reset, and hear the whole durations.
  EXPECT_EQ(log->events.back().duration_ns, 107);
  EXPECT_EQ(log->events.rbegin()[1].duration_ns, 107);
}

TEST(SampledClockTest, CountsEveryCallAndTimesAboutOneInN) {
  TestRecording recording;
  for (int i = 0; i < 64'000; ++i) {
    STRATA_SCOPE("outer", SampledClock{64});
    recording.Advance(3);
    STRATA_SCOPE("inner", SampledClock{64});
    recording.Advance(7);
  }
  const EventTree tree = recording.Snapshot();
  const Figures outer = At(tree, {"outer"});
  EXPECT_EQ(outer.count, 64'000);
  EXPECT_NEAR(outer.timed, 1000, 160);
  EXPECT_EQ(outer.total_ns, 640'000);
  EXPECT_EQ(outer.self_ns, 192'000);
  EXPECT_TRUE(outer.total_estimated);
  EXPECT_EQ(outer.min_ns, std::nullopt);
  EXPECT_EQ(outer.max_ns, std::nullopt);
  EXPECT_EQ(At(tree, {"outer", "inner"}).total_ns, 448'000);
}

TEST(SampledClockTest, DoesNotFallInStepWithAPeriodicProgram) {
  TestRecording recording;
  for (int i = 0; i < 256'000; ++i) {
    STRATA_SCOPE("leaf", SampledClock{8});
    recording.Advance(i % 8 == 0 ? 800 : 0);
  }
  EXPECT_NEAR(*At(recording.Snapshot(), {"leaf"}).mean_ns, 100, 8);
}

TEST(SampledClockTest, AFullyTimedParentGetsAnEstimatedSelfTime) {
  TestRecording recording;
  {
    STRATA_SCOPE("parent");
    recording.Advance(50);
    for (int i = 0; i < 1000; ++i) {
      STRATA_SCOPE("child", SampledClock{10}, Op{.flops = 2});
      recording.Advance(4);
    }
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"parent"}).self_ns, 50);
  EXPECT_TRUE(At(tree, {"parent"}).self_estimated);
  EXPECT_FALSE(At(tree, {"parent"}).total_estimated);
  EXPECT_EQ(At(tree, {"parent", "child"}).flops, 2000);
}

TEST(SampledClockTest, TimeIsUnknownUntilACallIsTimed) {
  TestRecording recording;
  {
    STRATA_SCOPE("parent");
    STRATA_SCOPE("rare", SampledClock{UINT32_MAX});
    recording.Advance(5);
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"parent", "rare"}).count, 1);
  EXPECT_EQ(At(tree, {"parent", "rare"}).total_ns, std::nullopt);
  EXPECT_EQ(At(tree, {"parent"}).self_ns, std::nullopt);
}

TEST(SampledClockTest, APeriodOfZeroOrOneTimesEveryCall) {
  TestRecording recording;
  for (const int period : {0, 1, 1, 0}) {
    STRATA_SCOPE("all", SampledClock{period});
  }
  EXPECT_EQ(At(recording.Snapshot(), {"all"}).timed, 4);
}

}  // namespace
}  // namespace strata::test
