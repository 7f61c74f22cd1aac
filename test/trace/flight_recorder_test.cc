#include <algorithm>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <latch>
#include <random>
#include <string>
#include <thread>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "strata/profiler.h"
#include "strata/strata.h"
#include "strata/trace.h"
#include "test/support/test_recording.h"
#include "test/support/trace_files.h"

namespace strata::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr size_t kWindow = 128 << 10;
constexpr int kRequests = 2000;  // About five windows of them.

class FlightRecorderTest : public testing::Test {
 protected:
  // Each takes under 110 us.
  void Serve(TestRecording& recording, int requests) {
    for (int request = 0; request < requests; ++request) {
      STRATA_STEP("request");
      for (int i = 0; i < 100; ++i) {
        recording.Advance(static_cast<int64_t>(random_() % 100));
        recording.Run("op", static_cast<int64_t>(random_() % 1000));
      }
    }
  }

  std::mt19937_64 random_{1};
  ScratchFolder folder_;
  const std::string path_ = folder_ / "run.strata";
};

TEST_F(FlightRecorderTest, SavesTheLatestEventsWhileTheTreeCoversAll) {
  TestRecording recording({.flight_bytes = kWindow});
  STRATA_SCOPE("serve");
  recording.Run("first", 1);
  Serve(recording, kRequests);
  recording.Run("last", 7);
  ASSERT_TRUE(recording.profiler().SaveTrace(path_).ok());

  EXPECT_EQ(At(recording.Snapshot(), {"serve", "request"}).count, kRequests);
  EXPECT_NEAR(std::filesystem::file_size(path_), kWindow, kWindow * 0.5);
  const EventTree saved = Read(path_);
  EXPECT_THAT(Paths(saved), ElementsAre("serve", "serve/request",
                                        "serve/request/op", "serve/last"));
  EXPECT_LT(At(saved, {"serve", "request"}).count, kRequests / 2);
  EXPECT_LE(At(saved, {"serve"}).total_ns, saved.summary.recorded_ns);
  EXPECT_EQ(At(saved, {"serve"}).self_ns, 0);
  EXPECT_THAT(Messages(saved), ElementsAre(HasSubstr("flight recorder")));
}

TEST_F(FlightRecorderTest, ShowsAThreadThatHasBeenStuckSinceBeforeTheWindow) {
  TestRecording recording({.flight_bytes = kWindow});
  std::latch stuck(1);
  std::latch saved(1);
  const std::jthread thread = recording.Spawn([&] {
    SetThreadName("waiter");
    STRATA_SCOPE("wait for lock");
    stuck.count_down();
    saved.wait();
  });
  stuck.wait();
  Serve(recording, kRequests);
  EXPECT_TRUE(recording.profiler().SaveTrace(path_).ok());
  saved.count_down();

  const EventTree tree = Read(path_);
  const auto waiter =
      std::ranges::find(tree.threads, "waiter", &ThreadTree::name);
  ASSERT_NE(waiter, tree.threads.end());
  EXPECT_EQ(waiter->open_scopes.at(0).label.name, "wait for lock");
  EXPECT_EQ(waiter->open_scopes.at(0).open_ns, tree.summary.recorded_ns);
}

TEST_F(FlightRecorderTest, SavingNeedsOneAndNeverOverwrites) {
  TestRecording plain;
  EXPECT_EQ(plain.profiler().SaveTrace(path_).code(),
            Status::Code::kFailedPrecondition);

  TestRecording recording({.flight_bytes = kWindow});
  recording.Run("only", 3);
  recording.profiler().Stop();
  ASSERT_TRUE(recording.profiler().SaveTrace(path_).ok());
  EXPECT_THAT(recording.profiler().SaveTrace(path_).message(),
              HasSubstr("exists"));
  EXPECT_EQ(At(Read(path_), {"only"}).total_ns, 3);
  EXPECT_THAT(Messages(Read(path_)), testing::IsEmpty());
}

TEST_F(FlightRecorderTest, ItsFileStaysSmallAndAlwaysHasTheLastEvent) {
  TestRecording recording({.trace_path = path_, .flight_bytes = kWindow});
  for (int round = 0; round < 10; ++round) {
    Serve(recording, kRequests / 5);
    recording.profiler().Flush();
    EXPECT_LT(std::filesystem::file_size(path_), 3 * kWindow);
    recording.Run("round " + std::to_string(round), 1);
    const EventTree tree = Read(path_);
    EXPECT_EQ(At(tree, {"round " + std::to_string(round)}).count, 1);
    EXPECT_EQ(tree.CountOf(DiagnosticKind::kTraceDamaged), 0);
  }
  recording.profiler().Stop();
  EXPECT_LT(std::filesystem::file_size(path_), 3 * kWindow / 2);
  EXPECT_EQ(std::ranges::distance(
                std::filesystem::directory_iterator(folder_.path())),
            1);
}

TEST_F(FlightRecorderTest, EachSlowStepIsSavedWholeAndNoOther) {
  TestRecording recording({.warmup_steps = 1,
                           .trace_path = path_,
                           .flight_bytes = kWindow,
                           .slow_step = std::chrono::milliseconds(1)});
  for (const int64_t ns : {kSecond, 2 * kSecond, 3 * kSecond}) {
    {
      STRATA_STEP("request");
      recording.Run("stall", ns);
    }
    Serve(recording, kRequests);
  }
  recording.profiler().Stop();

  // The first was warm-up.
  EXPECT_EQ(
      At(Read(folder_ / "run.slow-1.strata"), {"request", "stall"}).max_ns,
      2 * kSecond);
  EXPECT_EQ(
      At(Read(folder_ / "run.slow-2.strata"), {"request", "stall"}).max_ns,
      3 * kSecond);
  EXPECT_FALSE(std::filesystem::exists(folder_ / "run.slow-3.strata"));
}

TEST_F(FlightRecorderTest, ASlowStepLimitNeedsSomewhereToSave) {
  Profiler profiler;
  EXPECT_THAT(profiler.Start({.slow_step = std::chrono::seconds(1)}).message(),
              HasSubstr("flight_bytes and trace_path"));
}

TEST_F(FlightRecorderTest, AnExcerptDoesNotWarmUpAgain) {
  TestRecording recording({.warmup_calls = 1, .flight_bytes = kWindow});
  recording.Run("rare", 1);
  Serve(recording, kRequests);
  recording.Run("rare", 5);
  ASSERT_TRUE(recording.profiler().SaveTrace(path_).ok());
  EXPECT_EQ(At(Read(path_), {"rare"}).total_ns, 5);
}

TEST_F(FlightRecorderTest, LeavesAloneAFileThatTookThePlaceOfItsOwn) {
  TestRecording recording({.trace_path = path_, .flight_bytes = kWindow});
  std::filesystem::rename(path_, folder_ / "kept.strata");
  WriteFile(path_, "somebody else's");
  Serve(recording, kRequests);
  recording.Run("last", 1);
  recording.profiler().Stop();
  EXPECT_EQ(ReadFile(path_), "somebody else's");
  EXPECT_EQ(At(Read(recording.profiler().trace_path()), {"last"}).count, 1);
}

}  // namespace
}  // namespace strata::test
