#include <memory>
#include <sstream>
#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/listener.h"
#include "strata/listeners.h"
#include "strata/memory.h"
#include "test/listeners/report_text.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

class MemoryLogTest : public testing::Test {
 protected:
  // What the listener reports of six memory events.
  std::string Hear(const std::shared_ptr<Listener>& listener) {
    EXPECT_TRUE(recording_.profiler().Subscribe(listener).ok());
    STRATA_ALLOC(pool_, 1, 100, "first");
    STRATA_SWAP_IN(pool_, 2, 50, "second", "write back");
    recording_.Advance(2000);
    STRATA_ANNOTATE(pool_, "halfway\x1b");
    STRATA_FREE(pool_, 1);
    STRATA_FREE(pool_, 1);
    STRATA_FREE_ALL(pool_);
    recording_.profiler().Flush();
    std::ostringstream out;
    out << *listener;
    return out.str();
  }

 private:
  TestRecording recording_;
  MemoryPool pool_{"heap"};
};

TEST_F(MemoryLogTest, ListsEveryKindOfEventInOrder) {
  const std::string text = Hear(std::make_shared<MemoryLogListener>());
  const auto line = [&](int i) { return LineWith(Lines(text).at(i), ""); };

  EXPECT_THAT(line(2), StartsWith("alloc 0.000 µs heap 100 B 100 B first"));
  EXPECT_THAT(line(3),
              StartsWith("swap in 0.000 µs heap 50 B 150 B second write back"));
  EXPECT_THAT(line(4), StartsWith("note 2.000 µs heap 150 B"));
  EXPECT_EQ(line(5), R"(halfway\x1b)");
  EXPECT_THAT(line(6),
              StartsWith("free 2.000 µs heap 100 B 50 B first 2.00 µs"));
  EXPECT_THAT(line(7), StartsWith("free 2.000 µs heap ? 50 B"));
  EXPECT_THAT(line(9), StartsWith("free all 2.000 µs heap 50 B 0 B"));
}

TEST_F(MemoryLogTest, CountsTheEventsPastItsLimitUntilCleared) {
  const auto log =
      std::make_shared<MemoryLogListener>(MemoryLogOptions{.max_events = 2});

  EXPECT_THAT(Hear(log), HasSubstr("Left out 4 events past the limit of 2"));
  EXPECT_EQ(log->left_out(), 4);
  log->Clear();
  EXPECT_EQ(log->left_out(), 0);
}

TEST_F(MemoryLogTest, TheTimingListenerTakesNoLifetimeForACall) {
  EXPECT_EQ(Hear(std::make_shared<TimingListener>()), "No calls were timed.\n");
}

TEST_F(MemoryLogTest, TheEventSequenceLeavesMemoryEventsOut) {
  EXPECT_EQ(Hear(std::make_shared<EventSequenceListener>()),
            "No events were recorded.\n");
}

}  // namespace
}  // namespace strata::test
