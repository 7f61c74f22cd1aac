// Starting, stopping and binding.

#include "strata/profiler.h"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <thread>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/strata.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

void Leaf() { STRATA_SCOPE("leaf"); }

// Runs the global profiler on the real clock, and leaves it empty.
class GlobalRecording {
 public:
  explicit GlobalRecording(const Options& options = {}) {
    EXPECT_TRUE(Profiler::Global().Start(options).ok());
  }
  ~GlobalRecording() {
    Profiler::Global().Stop();
    Profiler::Global().Reset();
  }
  static EventTree Snapshot() { return Profiler::Global().Snapshot(); }
};

TEST(ProfilerTest, RecordsOnlyBetweenStartAndStop) {
  Profiler profiler;
  const Profiler::Binding binding(profiler);
  EXPECT_FALSE(profiler.running());
  EXPECT_FALSE(profiler.enabled());
  for (int round = 0; round < 100; ++round) {
    Leaf();
    ASSERT_TRUE(profiler.Start().ok());
    EXPECT_TRUE(profiler.enabled());
    Leaf();
    profiler.Stop();
  }
  profiler.Stop();
  const EventTree tree = profiler.Snapshot();
  EXPECT_EQ(At(tree, {"leaf"}).count, 100);
  EXPECT_EQ(tree.threads.size(), 1);
  EXPECT_FALSE(tree.summary.running);
}

TEST(ProfilerTest, RefusesASecondStartAndBadOptionsByName) {
  Profiler profiler;
  EXPECT_THAT(profiler.Start({.first_step = 5, .last_step = 4}).message(),
              HasSubstr("last_step is 4; it must be at least 5"));
  EXPECT_EQ(profiler.Start({.ring_bytes = 1}).code(),
            Status::Code::kInvalidArgument);
  ASSERT_TRUE(profiler.Start().ok());
  EXPECT_EQ(profiler.Start().code(), Status::Code::kFailedPrecondition);
}

TEST(ProfilerTest, AScopeThatStraddlesStopAndStartIsCutAtTheStop) {
  TestRecording recording;
  {
    STRATA_SCOPE("straddles");
    recording.Advance(10);
    recording.profiler().Stop();
    recording.Advance(1000);
    recording.Start();
    recording.Run("straddles", 3);
    recording.Advance(100);
  }
  recording.Run("after", 1);

  const EventTree tree = recording.Snapshot();
  EXPECT_THAT(Paths(tree), ElementsAre("straddles", "after"));
  const Figures figures = At(tree, {"straddles"});
  EXPECT_EQ(figures.count, 1);
  EXPECT_EQ(figures.max_ns, 3);
  EXPECT_EQ(figures.unfinished, 1);
  EXPECT_EQ(figures.total_ns, 13);
  EXPECT_EQ(tree.summary.recorded_ns, 114);
}

TEST(ProfilerTest, StartsAndStopsUnderThreadsThatKeepRecording) {
  Profiler profiler;
  std::atomic<int64_t> calls = 0;
  const auto record = [&](const std::stop_token& stop) {
    const Profiler::Binding binding(profiler);
    while (!stop.stop_requested()) {
      STRATA_STEP("outer");
      const Span span("span");
      const auto entered = span.context().Enter();
      Leaf();
      ++calls;
    }
  };
  const std::jthread threads[] = {std::jthread(record), std::jthread(record)};
  for (int round = 0; round < 50; ++round) {
    ASSERT_TRUE(profiler
                    .Start({.clock = round % 2 == 0 ? ClockSource::kAuto
                                                    : ClockSource::kMonotonic,
                            .ring_bytes = 64 << 10})
                    .ok());
    for (const int64_t until = calls + 10; calls < until;)
      std::this_thread::yield();
    profiler.Stop();
  }
  const EventTree tree = profiler.Snapshot();
  EXPECT_GE(At(tree, {"outer", "span", "leaf"}).count, 50);
  EXPECT_EQ(tree.CountOf(DiagnosticKind::kClockSteppedBack), 0);
  for (const Node& node : tree.nodes) {
    EXPECT_GE(node.figures.self_ns.value_or(0), 0);
    EXPECT_LE(node.figures.max_ns.value_or(0), tree.summary.recorded_ns);
  }
}

TEST(ProfilerTest, EachRealClockAgreesWithTheSystems) {
  const auto now = [] {
    return std::chrono::nanoseconds(
               std::chrono::steady_clock::now().time_since_epoch())
        .count();
  };
  for (const ClockSource clock :
       {ClockSource::kAuto, ClockSource::kMonotonic}) {
    const GlobalRecording recording({.clock = clock});
    const int64_t before = now();
    {
      STRATA_SCOPE("spin");
      for (const int64_t until = now() + 2 * kMillisecond; now() < until;) {
      }
    }
    const int64_t around = now() - before;
    const EventTree tree = GlobalRecording::Snapshot();
    EXPECT_GE(At(tree, {"spin"}).total_ns, 2 * kMillisecond * 0.99);
    EXPECT_LE(At(tree, {"spin"}).total_ns, around * 1.01);
    EXPECT_GT(tree.summary.estimated_cost_ns, 0);
  }
}

TEST(ProfilerTest, LeavesErrnoAlone) {
  const GlobalRecording recording({.ring_bytes = 64 << 10});
  errno = EDOM;
  for (int i = 0; i < 100'000; ++i) Leaf();
  EXPECT_EQ(errno, EDOM);
}

TEST(ProfilerTest, AForkedChildStartsStoppedAndEmpty) {
  const GlobalRecording recording;
  Leaf();
  const pid_t child = fork();
  if (child == 0) {
    for (int i = 0; i < 200'000; ++i) Leaf();
    const bool fresh = !Profiler::Global().running() &&
                       GlobalRecording::Snapshot().nodes.size() == 1;
    _exit(fresh ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(At(GlobalRecording::Snapshot(), {"leaf"}).count, 1);
}

TEST(BindingTest, EachThreadGetsBackItsOwnUntilThatIsDestroyed) {
  const auto check = [] {
    EXPECT_EQ(Profiler::Bound(), nullptr);
    auto profiler = std::make_unique<Profiler>();
    const Profiler::Binding binding(*profiler);
    EXPECT_EQ(Profiler::Bound(), profiler.get());
    {
      const Profiler unrelated;
    }
    EXPECT_EQ(Profiler::Bound(), profiler.get());
    profiler = nullptr;
    EXPECT_EQ(Profiler::Bound(), nullptr);
  };
  const std::jthread threads[] = {std::jthread(check), std::jthread(check),
                                  std::jthread(check)};
}

TEST(BindingTest, TwoModelsOnOneThreadGiveTwoTrees) {
  const GlobalRecording global;
  Profiler models[2];
  ASSERT_TRUE(models[0].Start().ok());
  {
    STRATA_SCOPE("app");
    for (Profiler& model : models) {
      const Profiler::Binding binding(model);
      STRATA_SCOPE("model");
    }
    Leaf();
  }
  EXPECT_THAT(Paths(models[0].Snapshot()), ElementsAre("model"));
  EXPECT_THAT(Paths(models[1].Snapshot()), IsEmpty());
  EXPECT_THAT(Paths(GlobalRecording::Snapshot()),
              ElementsAre("app", "app/leaf"));
}

TEST(BindingTest, AThreadWhoseProfilerIsDestroyedReturnsToTheGlobalOne) {
  const GlobalRecording global;
  std::optional<Profiler> profiler(std::in_place);
  const Profiler::Binding binding(*profiler);
  ASSERT_TRUE(profiler->Start().ok());
  {
    STRATA_SCOPE("private");
    std::jthread([&profiler] { profiler.reset(); }).join();
  }
  Leaf();
  EXPECT_THAT(Paths(GlobalRecording::Snapshot()), ElementsAre("leaf"));
}

}  // namespace
}  // namespace strata::test
