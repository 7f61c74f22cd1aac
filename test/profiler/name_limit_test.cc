// A program of its own, since it uses up the names of the whole process.

#include <string>

#include "gtest/gtest.h"
#include "strata/profiler.h"
#include "strata/strata.h"
#include "test/support/test_recording.h"

namespace strata::test {
namespace {

TEST(NameLimitTest, AMillionNamesFoldIntoOneNodeAndOtherPlacesStillWork) {
  constexpr int kNames = 1'000'000;
  TestRecording recording;
  {
    STRATA_SCOPE("main");
    for (int i = 0; i < kNames; ++i) {
      recording.Run("request " + std::to_string(i), 1);
    }
  }
  const EventTree tree = recording.Snapshot();
  const Figures other = At(tree, {"main", "(other)"});
  EXPECT_LE(tree.nodes.size(), 250'003);
  EXPECT_EQ(other.count + static_cast<int64_t>(tree.nodes.size() - 3), kNames);
  EXPECT_EQ(other.total_ns, other.count);
  EXPECT_EQ(At(tree, {"main"}).self_ns, 0);
  EXPECT_EQ(tree.CountOf(DiagnosticKind::kTooManyNames), other.count);

  TestRecording later;
  {
    STRATA_SCOPE("a new literal");
  }
  {
    STRATA_SCOPE("with an op", Op{.type = "Conv"});
  }
  STRATA_MARK("mark");
  STRATA_COUNTER("queue", 1);
  const EventTree after = later.Snapshot();
  EXPECT_THAT(Paths(after),
              testing::ElementsAre("a new literal", "with an op", "mark"));
  EXPECT_EQ(after.counters.size(), 1);
}

}  // namespace
}  // namespace strata::test
