#include <gtest/gtest.h>

#include <string>

#include "absl/status/status.h"
#include "bench/probe/client.h"

namespace strata::bench {
namespace {

// Skips the test without Valgrind.
void ExpectAddsAtMost(double limit, const std::string& workload,
                      const std::string& baseline = "baseline/leaf") {
  const auto added = CountAddedInstructions(workload, baseline);
  if (absl::IsUnavailable(added.status())) GTEST_SKIP() << added.status();
  ASSERT_TRUE(added.ok()) << added.status();
  EXPECT_GT(*added, 0);
  EXPECT_LE(*added, limit);
}

TEST(InstructionTest, CountsNoneForTheSameCodeTwice) {
  const auto added = CountAddedInstructions("baseline/leaf", "baseline/leaf");
  if (absl::IsUnavailable(added.status())) GTEST_SKIP() << added.status();

  ASSERT_TRUE(added.ok()) << added.status();
  EXPECT_EQ(*added, 0);
}

TEST(InstructionTest, ALiteralScopeStaysInBudget) {
  ExpectAddsAtMost(kMostInstructionsRecording, "strata/leaf");
}

TEST(InstructionTest, NestedScopesUnderAStepStayInBudget) {
  ExpectAddsAtMost(kMostInstructionsRecording, "strata/nested",
                   "baseline/nested");
}

TEST(InstructionTest, AScopeWithANameStaysInBudget) {
  ExpectAddsAtMost(kMostInstructionsRecording, "strata/name");
}

TEST(InstructionTest, AScopeStaysInBudgetWhileNothingRecords) {
  ExpectAddsAtMost(kMostInstructionsOff, "strata/off");
}

TEST(InstructionTest, AScopeStaysInBudgetWhilePaused) {
  ExpectAddsAtMost(kMostInstructionsOff, "strata/paused");
}

}  // namespace
}  // namespace strata::bench
