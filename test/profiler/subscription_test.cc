#include <chrono>
#include <cstdint>
#include <future>
#include <latch>
#include <memory>
#include <span>
#include <stdexcept>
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
using testing::HasSubstr;
using testing::IsEmpty;

TEST(SubscriptionTest, ANullListenerIsAnInvalidArgument) {
  Profiler profiler;
  EXPECT_EQ(profiler.Subscribe(nullptr).code(), Status::Code::kInvalidArgument);
  EXPECT_EQ(profiler.Subscribe(nullptr, {"a"}).code(),
            Status::Code::kInvalidArgument);
}

TEST(SubscriptionTest, AListenerHearsOnlyWhatHappensWhileItIsSubscribed) {
  TestRecording recording;
  recording.Run("before", 1);
  const auto log = Subscribe(recording.profiler());
  recording.Run("during", 1);
  EXPECT_TRUE(recording.profiler().Unsubscribe(log.get()));
  recording.Run("after", 1);
  recording.profiler().Flush();

  ASSERT_EQ(log->events.size(), 2);
  EXPECT_EQ(log->events[0].label->name, "during");
  EXPECT_FALSE(recording.profiler().Unsubscribe(log.get()));
}

TEST(SubscriptionTest, EventsSayWhereWhenAndWhat) {
  TestRecording recording;
  recording.Advance(50);
  STRATA_STEP("step");
  const auto log = Subscribe(recording.profiler());
  {
    STRATA_SCOPE("conv", Op{.backend = "CpuAcc", .flops = 8});
    recording.Advance(100);
  }
  const EventTree tree = recording.Snapshot();

  ASSERT_EQ(log->events.size(), 2);
  const Event& begin = log->events[0];
  const Event& end = log->events[1];
  EXPECT_EQ(begin.kind, EventKind::kScopeBegin);
  EXPECT_EQ(begin.time_ns, 50);
  EXPECT_EQ(begin.flops, 8);
  EXPECT_EQ(end.kind, EventKind::kScopeEnd);
  EXPECT_EQ(end.duration_ns, 100);
  EXPECT_EQ(end.label->backend, "CpuAcc");
  EXPECT_EQ(end.execution, begin.execution);
  EXPECT_EQ(end.step, 1);
  EXPECT_EQ(end.depth, 2);
  EXPECT_EQ(end.parent, NodeAt(tree, {"step"}).id);
  EXPECT_EQ(end.thread, tree.threads.at(0).id);
}

TEST(SubscriptionTest, AFilteredListenerHearsOneBeginAndOneEnd) {
  TestRecording recording;
  const auto log = std::make_shared<EventLog>();
  ASSERT_TRUE(recording.profiler().Subscribe(log, {"wanted"}).ok());
  recording.Run("other", 1);
  recording.Run("wanted", 1);
  recording.profiler().Flush();
  EXPECT_EQ(log->events.size(), 2);
}

TEST(SubscriptionTest, OneSubscribedTwiceHearsOnce) {
  TestRecording recording;
  const auto log = Subscribe(recording.profiler());
  ASSERT_TRUE(recording.profiler().Subscribe(log).ok());
  ASSERT_TRUE(recording.profiler().Subscribe(log, {"a"}).ok());
  recording.Run("a", 1);
  recording.Run("b", 1);
  recording.profiler().Flush();
  EXPECT_EQ(log->events.size(), 4);
}

TEST(SubscriptionTest, ListenersRunOnNoMeasuredThread) {
  TestRecording recording;
  std::thread::id caller = std::this_thread::get_id();
  Subscribe<CallingListener>(
      recording.profiler(), [&caller] { caller = std::this_thread::get_id(); });
  recording.Run("a", 1);
  recording.profiler().Stop();
  EXPECT_NE(caller, std::this_thread::get_id());
}

TEST(SubscriptionTest, OneThatThrowsIsReportedAndTheOthersStillHear) {
  TestRecording recording;
  Subscribe<CallingListener>(recording.profiler(),
                             [] { throw std::runtime_error("disk full"); });
  const auto log = Subscribe(recording.profiler());
  recording.Run("a", 1);
  EXPECT_THAT(Messages(recording.Snapshot()),
              ElementsAre(HasSubstr("disk full")));
  EXPECT_EQ(log->events.size(), 2);
}

TEST(SubscriptionTest, AListenersOwnScopesAreNotRecorded) {
  TestRecording recording({.ring_bytes = 64 << 10});
  Subscribe<CallingListener>(recording.profiler(), [&recording] {
    const Profiler::Binding binding(recording.profiler());
    for (int i = 0; i < 100'000; ++i) recording.Run("in listener", 0);
  });
  recording.Run("a", 1);
  recording.profiler().Flush();
  EXPECT_THAT(Paths(recording.Snapshot()), ElementsAre("a"));
}

TEST(SubscriptionTest, AListenerMayUnsubscribeItself) {
  TestRecording recording;
  int calls = 0;
  const Listener* self = nullptr;
  self = Subscribe<CallingListener>(recording.profiler(), [&] {
           EXPECT_TRUE(recording.profiler().Unsubscribe(self));
           ++calls;
         }).get();
  for (int round = 0; round < 2; ++round) {
    recording.Run("a", 1);
    recording.profiler().Flush();
  }
  EXPECT_EQ(calls, 1);
}

TEST(SubscriptionTest, AListenerMayCallEveryMethodOfItsProfiler) {
  TestRecording recording;
  Profiler& profiler = recording.profiler();
  Subscribe<CallingListener>(profiler, [&profiler] {
    profiler.Flush();
    EXPECT_NE(profiler.Snapshot().Find({"a"}), nullptr);
    Subscribe(profiler);
    profiler.Reset();
    profiler.Stop();
    EXPECT_FALSE(profiler.Start().ok());
  });
  STRATA_MARK("a");
  profiler.Flush();
  EXPECT_FALSE(profiler.running());
  EXPECT_THAT(Paths(profiler.Snapshot()), IsEmpty());
  EXPECT_TRUE(profiler.Start().ok());
}

class TreeCounter : public Listener {
 public:
  bool WantsEvents() const override { return false; }
  void OnEvents(std::span<const Event> /*events*/) override { ADD_FAILURE(); }
  void OnTree(const EventTree& tree) override {
    if (!tree.summary.running) final_tree = tree;
    if (tree.summary.running && ++periodic == 2) second_report.count_down();
  }

  int periodic = 0;
  std::latch second_report{1};
  EventTree final_tree;
};

TEST(SubscriptionTest, TheTreeComesAtEachIntervalAndAtStop) {
  TestRecording recording({.report_interval = std::chrono::milliseconds(1)});
  const auto counter = Subscribe<TreeCounter>(recording.profiler());
  recording.Run("a", 1);
  counter->second_report.wait();
  recording.profiler().Stop();
  EXPECT_THAT(Paths(counter->final_tree), ElementsAre("a"));
}

}  // namespace
}  // namespace strata::test
