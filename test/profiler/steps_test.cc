// Step numbers, warm-up, and recording a range of steps.

#include <cstdint>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/profiler.h"
#include "strata/strata.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Step N takes N nanoseconds, all of them in "layer".
void Train(TestRecording& recording, int steps) {
  for (int step = 1; step <= steps; ++step) {
    STRATA_STEP("train");
    recording.Run("layer", step);
  }
}

TEST(StepTest, StepsAreNumberedPerNameAndInheritedByScopes) {
  TestRecording recording;
  const auto log = Subscribe(recording.profiler());
  for (const char* name : {"train", "train", "test", "train"}) {
    STRATA_STEP(name);
    STRATA_MARK("inside");
  }
  STRATA_MARK("outside");
  recording.profiler().Flush();

  std::vector<int64_t> steps;
  for (const Event& event : log->events) {
    if (event.kind == EventKind::kMark) steps.push_back(event.step);
  }
  EXPECT_THAT(steps, ElementsAre(1, 2, 1, 3, 0));
}

TEST(WarmupTest, ThereIsNoneByDefault) {
  TestRecording recording;
  Train(recording, 2);
  EXPECT_EQ(NodeAt(recording.Snapshot(), {"train"}).warmup, nullptr);
}

TEST(WarmupTest, TheFirstStepsAreKeptApartWithAllInsideThem) {
  TestRecording recording({.warmup_steps = 2});
  {
    STRATA_SCOPE("main");
    Train(recording, 5);
  }
  const EventTree tree = recording.Snapshot();
  const Node layer = NodeAt(tree, {"main", "train", "layer"});
  EXPECT_EQ(layer.figures.total_ns, 3 + 4 + 5);
  EXPECT_EQ(layer.warmup->total_ns, 1 + 2);
  EXPECT_EQ(At(tree, {"main"}).total_ns, 15);
  EXPECT_EQ(At(tree, {"main"}).self_ns, 0);
}

TEST(WarmupTest, AScopeFollowsItsInnermostStep) {
  TestRecording recording({.warmup_steps = 1});
  {
    STRATA_STEP("epoch");
    Train(recording, 3);
  }
  EXPECT_EQ(At(recording.Snapshot(), {"epoch", "train", "layer"}).total_ns, 5);
}

TEST(WarmupTest, TheFirstCallsOfEachPathAreKeptApart) {
  TestRecording recording({.warmup_calls = 1});
  for (const int64_t ns : {900, 100, 151}) recording.Run("fc", ns);
  recording.Run("once", 30);

  const EventTree tree = recording.Snapshot();
  const Node fc = NodeAt(tree, {"fc"});
  EXPECT_EQ(fc.figures.total_ns, 251);
  EXPECT_EQ(fc.figures.mean_ns, 125.5);
  EXPECT_EQ(fc.warmup->total_ns, 900);
  EXPECT_EQ(At(tree, {"once"}).latest_ns, std::nullopt);
  EXPECT_EQ(NodeAt(tree, {"once"}).warmup->latest_ns, 30);
}

TEST(WarmupTest, TheFirstCallsAreCountedOverAllThreads) {
  TestRecording recording({.warmup_calls = 2});
  for (int i = 0; i < 5; ++i) {
    recording.Spawn([&recording] { recording.Run("task", 1); }).join();
  }
  EXPECT_EQ(At(recording.Snapshot(), {"task"}).count, 3);
}

TEST(WarmupTest, ReachesWorkersThroughAContext) {
  TestRecording recording({.warmup_steps = 1});
  for (int step = 1; step <= 3; ++step) {
    STRATA_STEP("train");
    std::jthread([&, context = Context::Current()] {
      const auto entered = context.Enter();
      recording.Run("task", step);
    }).join();
  }
  EXPECT_EQ(At(recording.Snapshot(), {"train", "task"}).total_ns, 5);
}

TEST(StepRangeTest, RecordsOnlyThoseStepsAndWhatRunsBetweenThem) {
  TestRecording recording({.first_step = 3, .last_step = 4});
  for (int step = 1; step <= 6; ++step) {
    recording.Run("load", step);
    STRATA_STEP("train");
    EXPECT_EQ(IsRecording(), step == 3 || step == 4);
    recording.Run("layer", step);
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"train", "layer"}).total_ns, 3 + 4);
  EXPECT_EQ(At(tree, {"load"}).total_ns, 4);
  EXPECT_THAT(Messages(tree), IsEmpty());
}

TEST(StepRangeTest, AppliesToStepsInsideOneThatIsOutOfRange) {
  TestRecording recording({.first_step = 2, .last_step = 2});
  {
    STRATA_STEP("epoch");
    Train(recording, 3);
    recording.Run("save", 1);
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_THAT(Paths(tree), ElementsAre("train", "train/layer"));
  EXPECT_EQ(At(tree, {"train"}).total_ns, 2);
}

TEST(StepRangeTest, AnOverlappingStepOutOfRangeLeavesNothing) {
  TestRecording recording({.first_step = 2, .last_step = 2});
  const Span first = Span::Step("request");
  Span second = Span::Step("request");
  const Span third = Span::Step("request");
  int64_t ns = 1;
  for (const Context context :
       {first.context(), second.context(), third.context()}) {
    const auto entered = context.Enter();
    recording.Run("work", ns *= 10);
  }
  second.End();
  EXPECT_FALSE(IsRecording());

  const EventTree tree = recording.Snapshot();
  EXPECT_THAT(Paths(tree), ElementsAre("request", "request/work"));
  EXPECT_EQ(At(tree, {"request", "work"}).total_ns, 100);
}

TEST(StepTest, AnOpDoesNotSplitTheNumbersOfAName) {
  TestRecording recording({.first_step = 2, .last_step = 3});
  for (int id = 0; id < 5; ++id) {
    STRATA_STEP("request", Op{.id = id});
  }
  EXPECT_EQ(recording.Snapshot().summary.calls, 2);
}

TEST(StepRangeTest, CountsFromEachStart) {
  TestRecording recording;
  for (int round = 0; round < 2; ++round) {
    recording.profiler().Stop();
    recording.Start({.first_step = 2, .last_step = 3});
    Train(recording, 5);
  }
  EXPECT_EQ(At(recording.Snapshot(), {"train"}).total_ns, 2 * (2 + 3));
}

}  // namespace
}  // namespace strata::test
