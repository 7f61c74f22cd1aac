#include <cmath>
#include <cstdint>
#include <limits>
#include <mutex>
#include <stdexcept>
#include <string>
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
using testing::FieldsAre;
using testing::IsEmpty;

struct Fixed {
  void Start() {}
  void Stop() {}
  void Report(Measurements& out) const { out.Add(name, value, "tokens"); }

  double value = 0;
  std::string name = "fixed";
};

// Takes time in each call, and says when it is called.
struct Slow {
  void Start() { Note("start"); }
  void Stop() { Note("stop"); }
  void Report(Measurements& /*out*/) { Note("report"); }
  void Note(const std::string& call) {
    calls.push_back(call + name);
    recording.Advance(1000);
  }

  TestRecording& recording;
  std::vector<std::string>& calls;
  std::string name;
};

struct Late {
  void Start() {}
  void Stop() {}
  void Report(Measurements& out) { pending.push_back(out.Defer()); }

  std::vector<Context>& pending;
};

static_assert(Instrument<Fixed> && !Instrument<int>);

TEST(InstrumentTest, MeasurementsBecomeColumnsWithTheirUnits) {
  TestRecording recording;
  for (const double value : {5, 1, 3}) {
    STRATA_SCOPE("decode", Fixed{value}, WallClock{}, Fixed{2, "second"});
  }
  EXPECT_THAT(At(recording.Snapshot(), {"decode"}).metrics,
              ElementsAre(FieldsAre("fixed", "tokens", 3, 9, 1, 5, 3),
                          FieldsAre("second", "tokens", 3, 6, 2, 2, 2)));
}

TEST(InstrumentTest, TheyStopInReverseOrderAndAreOutsideTheScopesTime) {
  TestRecording recording;
  std::vector<std::string> calls;
  {
    STRATA_SCOPE("scope", WallClock{}, Slow{recording, calls, "A"},
                 Slow{recording, calls, "B"});
    recording.Advance(7);
  }
  EXPECT_THAT(calls, ElementsAre("startA", "startB", "stopB", "stopA",
                                 "reportA", "reportB"));
  EXPECT_EQ(At(recording.Snapshot(), {"scope"}).total_ns, 7);
}

TEST(InstrumentTest, AVariableIsUsedInPlace) {
  struct Immovable : Fixed {
    std::mutex mutex;
  };
  TestRecording recording;
  {
    Immovable tokens;
    STRATA_SCOPE("decode", tokens);
    tokens.value = 12;
  }
  EXPECT_EQ(At(recording.Snapshot(), {"decode"}).metrics.at(0).sum, 12);
}

TEST(InstrumentTest, NoneRunsOnAThreadThatIsNotRecorded) {
  TestRecording recording;
  std::vector<std::string> calls;
  std::jthread([&] {
    STRATA_SCOPE("scope", Slow{recording, calls, "A"});
  }).join();
  EXPECT_THAT(calls, IsEmpty());
}

TEST(InstrumentTest, OneThatRecordsScopesStillMeasuresItsOwn) {
  struct Nesting : Fixed {
    void Stop() { STRATA_SCOPE("inside stop", Fixed{100}); }
  };
  TestRecording recording;
  {
    STRATA_SCOPE("scope", Nesting{{1}});
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"scope"}).metrics.at(0).sum, 1);
  EXPECT_EQ(At(tree, {"inside stop"}).metrics.at(0).sum, 100);
}

TEST(InstrumentTest, OneThatThrowsIsCountedAndTheRestReport) {
  struct Throwing : Fixed {
    void Stop() { throw std::runtime_error("fault"); }
  };
  TestRecording recording;
  {
    STRATA_SCOPE("scope", Fixed{1}, Throwing{{2, "throwing"}});
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"scope"}).metrics.size(), 1);
  EXPECT_EQ(tree.CountOf(DiagnosticKind::kInstrumentFailed), 1);
}

TEST(InstrumentTest, TheyCanBeChosenAtRunTime) {
  TestRecording recording({.instruments = {"b"}});
  {
    STRATA_SCOPE("scope", When(IsChosen("a"), Fixed{1, "a"}),
                 When(IsChosen("b"), Fixed{1, "b"}));
  }
  const Figures figures = At(recording.Snapshot(), {"scope"});
  EXPECT_EQ(figures.FindMetric("a"), nullptr);
  EXPECT_NE(figures.FindMetric("b"), nullptr);
}

TEST(InstrumentTest, TheyMeasureEveryCallOfASampledScope) {
  TestRecording recording;
  for (int i = 0; i < 100; ++i) {
    STRATA_SCOPE("scope", SampledClock{10}, Fixed{1});
  }
  EXPECT_EQ(At(recording.Snapshot(), {"scope"}).metrics.at(0).sum, 100);
}

TEST(InstrumentTest, AValueThatIsNotFiniteSpoilsNoSum) {
  TestRecording recording;
  for (const double value :
       {1.0, std::nan(""), std::numeric_limits<double>::infinity()}) {
    STRATA_SCOPE("scope", Fixed{value}, Op{.flops = value});
  }
  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"scope"}).metrics.at(0).sum, 1);
  EXPECT_EQ(At(tree, {"scope"}).flops, 1);
  EXPECT_EQ(tree.CountOf(DiagnosticKind::kNotANumber), 4);
}

TEST(LateMeasurementTest, ReachesItsOwnCallFromAnyThread) {
  TestRecording recording({.warmup_steps = 1});
  const auto log = Subscribe(recording.profiler());
  std::vector<Context> pending;
  for (int step = 0; step < 3; ++step) {
    STRATA_STEP("launch", Late{pending});
  }
  EXPECT_EQ(
      recording.Snapshot().CountOf(DiagnosticKind::kOutstandingMeasurements),
      3);
  std::jthread([&pending] {
    for (const int call : {2, 1, 0})
      pending[call].Measure("device", call + 10, "ns");
  }).join();

  const EventTree tree = recording.Snapshot();
  EXPECT_EQ(At(tree, {"launch"}).metrics.at(0).sum, 23);
  EXPECT_EQ(NodeAt(tree, {"launch"}).warmup->metrics.at(0).sum, 10);
  EXPECT_THAT(Messages(tree), IsEmpty());
  EXPECT_EQ(log->events.back().execution, log->events.front().execution);
  EXPECT_EQ(log->events.back().label->name, "launch");
  EXPECT_EQ(log->events.back().metric, "device");
}

TEST(LateMeasurementTest, ABurstLargerThanTheRingLosesNothing) {
  TestRecording recording({.ring_bytes = 64 << 10});
  const Span span("request");
  for (int i = 0; i < 200'000; ++i) span.context().Measure("tokens", 1);
  EXPECT_EQ(At(recording.Snapshot(), {"request"}).metrics.at(0).sum, 200'000);
}

TEST(LateMeasurementTest, SurvivesAStopAndStart) {
  TestRecording recording;
  std::vector<Context> pending;
  {
    STRATA_SCOPE("launch", Late{pending});
  }
  recording.profiler().Stop();
  recording.Start();
  pending.at(0).Measure("device", 5, "ns");
  EXPECT_EQ(At(recording.Snapshot(), {"launch"}).metrics.at(0).sum, 5);
}

}  // namespace
}  // namespace strata::test
