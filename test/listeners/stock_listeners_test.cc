#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <utility>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/listeners.h"
#include "strata/profiler.h"
#include "strata/report.h"
#include "strata/strata.h"
#include "test/listeners/report_text.h"

namespace strata::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

class StockListenerTest : public ::testing::Test {
 protected:
  template <typename Kind, typename... Arguments>
  std::shared_ptr<Kind> Listen(Arguments&&... arguments) {
    auto listener =
        std::make_shared<Kind>(std::forward<Arguments>(arguments)...);
    EXPECT_TRUE(profiler_.Subscribe(listener).ok());
    return listener;
  }

  void Start(Options options = {}) {
    SetThreadName("main");
    options.custom_clock = [this] { return now_ns_.load(); };
    ASSERT_TRUE(profiler_.Start(options).ok());
  }

  void Call(const std::string& name, std::int64_t ns) {
    STRATA_SCOPE(name);
    now_ns_ += ns;
  }

  void Step(std::int64_t ns) {
    STRATA_STEP("step");
    Call("first", ns);
    Call("second", 2 * ns);
  }

  std::string Text(const Listener& listener) {
    profiler_.Flush();
    std::ostringstream out;
    out << listener;
    return out.str();
  }

  std::atomic<std::int64_t> now_ns_ = 1000;
  Profiler profiler_;
  Profiler::Binding binding_{profiler_};
};

TEST_F(StockListenerTest, TreeListenerKeepsAndPrintsTheTreeAtTheStop) {
  std::ostringstream printed;
  const auto listener = Listen<TreeListener>(printed);
  EXPECT_FALSE(listener->WantsEvents());
  EXPECT_EQ(listener->tree()->nodes.size(), 1U);
  Start();
  Step(kMs);
  profiler_.Stop();

  EXPECT_NE(listener->tree()->Find({"step", "second"}), nullptr);
  EXPECT_THAT(LineWith(printed.str(), "second"),
              StartsWith("* ├─ second 1 2.00 ms 66.7%"));
  EXPECT_EQ(Text(*listener), printed.str());
}

TEST_F(StockListenerTest, TreeListenerReportsTheFlatViewOfRealRecursion) {
  const auto listener =
      Listen<TreeListener>(ReportOptions{.view = View::kFlat});
  Start();
  const auto recurse = [&](const auto& self, int calls) -> void {
    if (calls == 0) return Call("child", 1000 * kMs);
    STRATA_SCOPE("recurse");
    self(self, calls - 1);
  };
  recurse(recurse, 11);
  profiler_.Stop();

  EXPECT_THAT(LineWith(Text(*listener), "recurse"),
              StartsWith("recurse 11 1.00 s 0 ns"));
}

TEST_F(StockListenerTest, TimingListenerKeepsWarmupApart) {
  const auto listener =
      Listen<TimingListener>(TimingOptions{.warmup_calls = 1});
  Start();
  for (const std::int64_t ns : {900, 100, 151}) Call("fc", ns);

  EXPECT_EQ(LineWith(Text(*listener), "fc"),
            "fc 2 251 ns 126 ns 100 ns 151 ns 151 ns 1 900 ns");
  EXPECT_EQ(listener->Get("fc").mean_ns, 125.5);
  EXPECT_EQ(listener->GetWarmup("fc").sum_ns, 900);
}

TEST_F(StockListenerTest, TimingListenerHasALatestValueDuringWarmup) {
  const auto listener = Listen<TimingListener>();
  Start({.warmup_steps = 1});
  Step(70);
  profiler_.Flush();

  EXPECT_EQ(listener->Latest("first"), 70);
  EXPECT_EQ(listener->Get("first").count, 0);
  EXPECT_EQ(listener->Latest("never"), std::nullopt);
}

TEST_F(StockListenerTest, TimingListenerForgetsOneName) {
  const auto listener = Listen<TimingListener>();
  Start();
  Step(70);
  profiler_.Flush();

  listener->Reset("first");

  EXPECT_EQ(listener->Latest("first"), std::nullopt);
  EXPECT_EQ(listener->Latest("second"), 140);
}

TEST_F(StockListenerTest, TimingListenerCountsCallsPastItsLimit) {
  const auto listener = Listen<TimingListener>(TimingOptions{.max_names = 2});
  Start();
  for (const char* name : {"a", "b", "c", "c", "a"}) Call(name, 1);

  EXPECT_THAT(Text(*listener),
              HasSubstr("Left out 2 calls past the limit of 2 names"));
  EXPECT_EQ(listener->Get("a").count, 2);
}

TEST_F(StockListenerTest, TimingListenerEstimatesFromSampledCalls) {
  const auto listener = Listen<TimingListener>();
  Start();
  for (int i = 0; i < 1000; ++i) {
    STRATA_SCOPE("sampled", SampledClock{4});
    now_ns_ += 10;
  }

  EXPECT_EQ(LineWith(Text(*listener), "sampled"),
            "sampled 1,000 ~10.0 µs ~10 ns ? ? ~10 ns");
}

TEST_F(StockListenerTest, SequenceListsEveryKindOfEventInOrder) {
  const auto listener = Listen<EventSequenceListener>();
  Start();
  {
    STRATA_STEP("step");
    Call("first", 1500);
    Span request("request");
    STRATA_MARK("miss");
    STRATA_COUNTER("queue", 2048, "B");
    Call("second", 500);
    request.End();
    request.context().Measure("device", 3, "ms");
  }
  STRATA_SCOPE("open");

  EXPECT_EQ(Text(*listener),
            R"(event                start    duration     value  step  thread
──────────────────────────────────────────────────────────────
step              0.000 µs     2.00 µs               1  main
├─ first          0.000 µs     1.50 µs               1  main
├» request        1.500 µs      500 ns               1  main
│     device 3.00 ms
├─ miss mark      1.500 µs                           1  main
├─ queue counter  1.500 µs              2.00 KiB     1  main
└─ second         1.500 µs      500 ns               1  main
open              2.000 µs  unfinished                  main
» asynchronous
)");
}

TEST_F(StockListenerTest, SequenceOfOneStepHasAllItsSiblingsAndNoOthers) {
  const auto listener =
      Listen<EventSequenceListener>(EventSequenceOptions{.step = 2});
  Start();
  for (const std::int64_t ns : {100, 111, 130}) Step(ns);

  EXPECT_THAT(
      Text(*listener),
      AllOf(HasSubstr("111 ns"), HasSubstr("222 ns"), HasSubstr("333 ns"),
            Not(HasSubstr("100 ns")), Not(HasSubstr("130 ns"))));
}

TEST_F(StockListenerTest, SequenceSaysWhatItLeftOutAndStillEndsWhatItKept) {
  const auto listener =
      Listen<EventSequenceListener>(EventSequenceOptions{.max_events = 2});
  Start();
  Step(100);
  Step(100);

  EXPECT_THAT(Text(*listener),
              AllOf(HasSubstr("Left out 4 events past the limit of 2 events"),
                    HasSubstr("300 ns"), Not(HasSubstr("unfinished"))));
  listener->Clear();
  Call("again", 1);
  EXPECT_THAT(Text(*listener), HasSubstr("again"));
  EXPECT_EQ(listener->left_out(), 0);
}

TEST_F(StockListenerTest, AnotherThreadMayReadWhileEventsArrive) {
  const auto timings = Listen<TimingListener>();
  const auto sequence =
      Listen<EventSequenceListener>(EventSequenceOptions{.max_events = 50});
  Start();
  std::thread reader([&] {
    for (int i = 0; i < 50; ++i) {
      std::ostringstream() << *timings << *sequence;
    }
  });
  for (int i = 0; i < 50; ++i) {
    Step(1);
    profiler_.Flush();
  }
  reader.join();

  EXPECT_EQ(timings->Get("step").count, 50);
  EXPECT_EQ(sequence->left_out(), 100);
}

}  // namespace
}  // namespace strata::test
